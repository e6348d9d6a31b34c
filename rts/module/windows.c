/* The runtime's Windows part: platform.h for PE files, then what system.c and cpus.c are elsewhere.
 */

#include "rts/module/platform.h"

#include "rts/cpus.h"
#include "rts/module/windows_file.h"
#include "rts/report.h"
#include "rts/system.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <windows.h>

enum {
    FILE_LIMIT = 1 << 30
};

const char platform_extension[] = ".dll";
const char platform_list_separator = ';';

struct image_file {
    HANDLE handle; /* denies writing and renaming, so the file that loads is the one checked */
    struct span bytes;
    char path[MAX_PATH + 1];
};

static hsrts_status system_fail(hsrts_status status, const char *path, DWORD code)
{
    char text[256] = "";
    FormatMessageA(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS |
                       FORMAT_MESSAGE_MAX_WIDTH_MASK,
                   NULL, code, 0, text, sizeof text, NULL);
    return report_fail(status, "%s: %s(Windows error %lu)", path, text, code);
}

static IMAGE_NT_HEADERS *headers_find(void *base)
{
    return (IMAGE_NT_HEADERS *)((char *)base + ((IMAGE_DOS_HEADER *)base)->e_lfanew);
}

static hsrts_status file_read(struct image_file *file, struct identity *identity)
{
    BY_HANDLE_FILE_INFORMATION about;
    if (!GetFileInformationByHandle(file->handle, &about))
        return system_fail(HSRTS_CANNOT_OPEN, file->path, GetLastError());
    if (about.nFileSizeHigh || about.nFileSizeLow > FILE_LIMIT)
        return report_fail(HSRTS_CANNOT_OPEN, "%s is over the limit of 1 GiB", file->path);
    *identity = (struct identity){
        about.dwVolumeSerialNumber, (uint64_t)about.nFileIndexHigh << 32 | about.nFileIndexLow,
        about.nFileSizeLow,
        (uint64_t)about.ftLastWriteTime.dwHighDateTime << 32 | about.ftLastWriteTime.dwLowDateTime};
    DWORD size;
    if (!(file->bytes.start = malloc(about.nFileSizeLow + 1)))
        return report_fail(HSRTS_FAILED, "out of memory");
    if (!ReadFile(file->handle, file->bytes.start, about.nFileSizeLow, &size, NULL))
        return system_fail(HSRTS_CANNOT_OPEN, file->path, GetLastError());
    file->bytes.size = size;
    return HSRTS_OK;
}

static hsrts_status image_check(struct image *image, const char *path)
{
    struct image_file *file = image->file;
    DWORD length = GetFullPathNameA(path, MAX_PATH, file->path, NULL);
    if (!length || length >= MAX_PATH)
        return system_fail(HSRTS_CANNOT_OPEN, path, ERROR_FILENAME_EXCED_RANGE);
    unsigned machine = headers_find(GetModuleHandleA(NULL))->FileHeader.Machine;
    hsrts_status status = file_read(file, &image->identity);
    return status ? status : dll_check(file->bytes, file->path, machine, &image->records);
}

hsrts_status image_open(struct image *image, const char *path, bool whole)
{
    *image = (struct image){0};
    (void)whole; /* Windows lets nobody write a loaded DLL, so none needs a private copy. */
    HANDLE handle = CreateFileA(path, GENERIC_READ, FILE_SHARE_READ, NULL, OPEN_EXISTING, 0, NULL);
    if (handle == INVALID_HANDLE_VALUE) {
        DWORD code = GetLastError(), attributes = GetFileAttributesA(path);
        if (code == ERROR_FILE_NOT_FOUND || code == ERROR_PATH_NOT_FOUND ||
            (attributes != INVALID_FILE_ATTRIBUTES && attributes & FILE_ATTRIBUTE_DIRECTORY))
            return HSRTS_NOT_FOUND;
        return system_fail(HSRTS_CANNOT_OPEN, path, code);
    }
    if (!(image->file = calloc(1, sizeof *image->file))) {
        CloseHandle(handle);
        return report_fail(HSRTS_FAILED, "out of memory");
    }
    image->file->handle = handle;
    hsrts_status status = image_check(image, path);
    if (status)
        image_close(image);
    return status;
}

hsrts_status image_digest(struct image *image, uint64_t *digest)
{
    *digest = dll_digest(image->file->bytes, *digest);
    return HSRTS_OK;
}

void image_close(struct image *image)
{
    if (image->file) {
        CloseHandle(image->file->handle);
        free(image->file->bytes.start);
        free(image->file);
    }
    *image = (struct image){0};
}

hsrts_status mapping_open(struct mapping *mapping, struct image *image, bool share_names)
{
    const struct image_file *file = image->file;
    if (share_names)
        return report_fail(HSRTS_UNSUPPORTED, "%s: DLLs cannot share C names; use a table",
                           file->path);
    /* A final dot stops Windows from adding an extension. */
    char path[sizeof file->path + 1];
    snprintf(path, sizeof path, "%s%s", file->path,
             strchr(strrchr(file->path, '\\'), '.') ? "" : ".");
    /* Windows would answer with what it has mapped, whatever the file holds now. */
    if (GetModuleHandleA(path))
        return report_fail(HSRTS_IN_USE,
                           "%s: a DLL of this path is loaded already; on Windows, "
                           "unload it and then load it",
                           file->path);
    DWORD mode;
    SetThreadErrorMode(SEM_FAILCRITICALERRORS, &mode);
    HMODULE handle = LoadLibraryExA(
        path, NULL, LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR | LOAD_LIBRARY_SEARCH_DEFAULT_DIRS);
    DWORD code = GetLastError();
    SetThreadErrorMode(mode, NULL);
    if (!handle && (code == ERROR_MOD_NOT_FOUND || code == ERROR_PROC_NOT_FOUND))
        return report_fail(HSRTS_UNRESOLVED,
                           "%s imports a %s that is missing; objdump -p lists them", file->path,
                           code == ERROR_MOD_NOT_FOUND ? "DLL" : "function");
    if (!handle)
        return system_fail(HSRTS_FAILED, file->path, code);
    *mapping = (struct mapping){
        handle,
        dll_records_in_memory((unsigned char *)handle),
        {(unsigned char *)handle, headers_find(handle)->OptionalHeader.SizeOfImage},
        0};
    return HSRTS_OK;
}

/* The section of a descriptor is always writable here. */
void mapping_set_writable(const struct mapping *mapping, bool writable)
{
    (void)mapping, (void)writable;
}

static HMODULE module_holding(const void *address, DWORD flags)
{
    HMODULE handle = NULL;
    GetModuleHandleExA(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | flags, address, &handle);
    return handle;
}

bool mapping_close(struct mapping *mapping)
{
    FreeLibrary(mapping->handle);
    return !module_holding(mapping->handle, GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT);
}

struct span platform_keep_records(void *start, void *stop)
{
    module_holding(start, GET_MODULE_HANDLE_EX_FLAG_PIN);
    return (struct span){start, (size_t)((char *)stop - (char *)start)};
}

bool platform_is_path(const char *name)
{
    return strpbrk(name, "/\\:") != NULL;
}

const char *platform_getenv(const char *name)
{
    return getenv(name);
}

static CRITICAL_SECTION lock;

static BOOL CALLBACK lock_create(INIT_ONCE *once, void *parameter, void **context)
{
    (void)once, (void)parameter, (void)context;
    InitializeCriticalSection(&lock);
    return TRUE;
}

void platform_lock(void)
{
    static INIT_ONCE once = INIT_ONCE_STATIC_INIT;
    InitOnceExecuteOnce(&once, lock_create, NULL, NULL);
    EnterCriticalSection(&lock);
}

void platform_unlock(void)
{
    LeaveCriticalSection(&lock);
}

bool system_is_set_id(void)
{
    return false;
}

const char *system_program_name(void)
{
    static _Thread_local char path[MAX_PATH];
    GetModuleFileNameA(NULL, path, sizeof path);
    const char *slash = strrchr(path, '\\');
    return slash ? slash + 1 : path;
}

struct site_name report_site(const void *return_address)
{
    struct site_name name;
    snprintf(name.text, sizeof name.text, "%p", return_address);
    return name;
}

unsigned cpus_usable(unsigned limit)
{
    DWORD count = GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
    return count < limit ? count : limit;
}
