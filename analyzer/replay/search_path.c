#include "replay/search_path.h"

#include <fcntl.h>
#include <gelf.h>
#include <unistd.h>

/* The loader takes $ORIGIN from the path that it was given, without following a final link. */
static void add_folders(GPtrArray *folders, const char *list, const char *origin)
{
    g_autofree char *here = g_get_current_dir();
    g_auto(GStrv) entries = g_strsplit(list, ":", 0);
    for (char **entry = entries; *entry; entry++) {
        g_auto(GStrv) parts = g_regex_split_simple("\\$(?:ORIGIN\\b|\\{ORIGIN\\})", *entry, 0, 0);
        g_autofree char *folder = g_strjoinv(origin, parts);
        g_ptr_array_add(folders, g_build_filename(*folder == '/' ? "" : here, folder, NULL));
    }
}

static void read_dynamic(GPtrArray *folders, Elf *elf, Elf_Scn *section, const char *origin)
{
    GElf_Shdr header;
    if (!gelf_getshdr(section, &header) || header.sh_type != SHT_DYNAMIC)
        return;
    Elf_Data *data = elf_getdata(section, NULL);
    GElf_Dyn entry;
    for (int i = 0; gelf_getdyn(data, i, &entry); i++) {
        if (entry.d_tag != DT_RPATH && entry.d_tag != DT_RUNPATH)
            continue;
        const char *list = elf_strptr(elf, header.sh_link, entry.d_un.d_val);
        if (list)
            add_folders(folders, list, origin);
    }
}

GPtrArray *search_path_of(const char *library)
{
    GPtrArray *folders = g_ptr_array_new_with_free_func(g_free);
    int file = open(library, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return folders;
    g_autofree char *origin = g_path_get_dirname(library);
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(file, ELF_C_READ_MMAP, NULL);
    for (Elf_Scn *section = NULL; elf && (section = elf_nextscn(elf, section));)
        read_dynamic(folders, elf, section, origin);
    elf_end(elf);
    close(file);
    return folders;
}
