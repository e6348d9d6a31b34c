.PHONY: demo run-demo

demo:
	@scripts/install-packages build
	@$(MAKE) --no-print-directory -s run-demo

run-demo: all
	examples/demo/run.sh $(SOFLAV) $(BUILD)/demo
