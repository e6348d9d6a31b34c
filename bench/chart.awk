# Draws startup.tsv (case, build, ms) as an SVG. Each case is a panel with a scale of its own, on
# which its first build, the stock one, is the full width.
#   awk -v only='CASE CASE' -f chart.awk startup.tsv    without `only`, every case
BEGIN {
    FS = "\t"
    describe("stock", "stock ghc -dynamic", "#8c959f")
    describe("wrapped", "soflav, linked", "#7fb3e6")
    describe("bundled", "soflav bundle", "#3f87cf")
    describe("fused", "soflav bundle --fuse", "#0b4f9c")
    describe("static", "static (no flavours)", "#d0d7de")
    TITLE["dlopen"] = "dlopen of a library on pandoc"
    PANEL_WIDTH = 420; PANEL_HEIGHT = 140; TOP = 44; LABEL_WIDTH = 150; BAR_WIDTH = 160; ROW = 20
}

function describe(build, label, colour) {
    LABEL[build] = label
    COLOUR[build] = colour
}

function text(x, y, attributes, words) {
    gsub(/&/, "\\&amp;", words)
    gsub(/</, "\\&lt;", words)
    body = body sprintf("<text x=\"%d\" y=\"%d\"%s>%s</text>\n", x, y, attributes, words)
}

NR == 1 || (only != "" && !index(" " only " ", " " $1 " ")) { next }

$1 != name {
    name = $1
    stock = $3
    left = 16 + panels % 2 * PANEL_WIDTH
    y = TOP + int(panels / 2) * PANEL_HEIGHT + 14
    panels++
    text(left, y, " font-weight=\"bold\"", name in TITLE ? TITLE[name] : name)
}

{
    y += ROW
    width = BAR_WIDTH * $3 / stock
    text(left + LABEL_WIDTH - 8, y, " text-anchor=\"end\"", LABEL[$2])
    body = body sprintf("<rect class=\"bar\" x=\"%d\" y=\"%d\" width=\"%.1f\" height=\"14\" fill=\"%s\"/>\n",
        left + LABEL_WIDTH, y - 11, width, COLOUR[$2])
    text(left + LABEL_WIDTH + width + 6, y, "",
        sprintf("%.1f ms", $3) ($2 == "stock" ? "" : sprintf(", %.2fx", stock / $3)))
}

END {
    if (!panels) {
        print "bench/chart.awk: " FILENAME " has no figures to draw" >"/dev/stderr"
        exit 1
    }
    text(16, 26, " font-size=\"15\" font-weight=\"bold\"", "Start-up time: shorter is better, and each panel has its own scale")
    printf "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\"", 2 * PANEL_WIDTH + 32,
        TOP + int((panels + 1) / 2) * PANEL_HEIGHT
    print " font-family=\"sans-serif\" font-size=\"12\" fill=\"#1f2328\">"
    print "<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>"
    print body "</svg>"
}
