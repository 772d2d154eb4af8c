/*
 * Step one of the generator: turns a cuDNN release's headers into an API description, which holds
 * names, types and values only.
 *
 *     dnngen-describe FOLDER CUDNN_INCLUDE_DIR [CUDA_INCLUDE_DIR...]
 *
 * The result is merged into FOLDER/cudnn-MAJOR.json, so that a name which a later release drops
 * stays known for the programs that still use the earlier one.
 */
#include <clang-c/Index.h>
#include <glib.h>
#include <jansson.h>
#include <stdio.h>
#include <string.h>

#include "fail.h"

/* Strings are interned for the life of this short program, so that nobody has to free them. */
static const char *keep(CXString text)
{
    const char *kept = g_intern_string(clang_getCString(text));
    clang_disposeString(text);
    return kept;
}

static const char *name_of(CXCursor cursor)
{
    return keep(clang_getCursorSpelling(cursor));
}

static const char *spelling_of(CXType type)
{
    return keep(clang_getTypeSpelling(type));
}

static json_t *declaration_of(CXType type, const char *name);

static enum CXVisitorResult add_member(CXCursor field, CXClientData members)
{
    json_array_append_new(members, declaration_of(clang_getCursorType(field), name_of(field)));
    return CXVisit_Continue;
}

/* `name` declared as `type`, in C. A record is spelled out, since many have no tag. */
static json_t *declaration_of(CXType type, const char *name)
{
    g_autoptr(GString) text = g_string_new(NULL);
    CXType canonical = clang_getCanonicalType(type);

    if (type.kind != CXType_Typedef && canonical.kind == CXType_Record) {
        json_auto_t *members = json_array();
        clang_Type_visitFields(canonical, add_member, members);
        gboolean is_union = clang_getTypeDeclaration(canonical).kind == CXCursor_UnionDecl;
        g_string_append(text, is_union ? "union {" : "struct {");
        for (size_t i = 0; i < json_array_size(members); i++)
            g_string_append_printf(text, " %s;", json_string_value(json_array_get(members, i)));
        return json_sprintf("%s } %s", text->str, name);
    }

    const char *spelling = spelling_of(type);
    const char *function = strstr(spelling, "(*)");
    const char *rest = function ? function + 2 : spelling + strcspn(spelling, "[");
    const char *gap = rest[-1] == '*' || rest[-1] == ' ' ? "" : " ";
    return json_sprintf("%.*s%s%s%s", (int)(rest - spelling), spelling, gap, name, rest);
}

static enum CXChildVisitResult add_enumerator(CXCursor cursor, CXCursor parent, CXClientData values)
{
    (void)parent;
    if (cursor.kind == CXCursor_EnumConstantDecl)
        json_object_set_new(values, name_of(cursor),
                            json_integer(clang_getEnumConstantDeclValue(cursor)));
    return CXChildVisit_Continue;
}

static void add_typedef(json_t *api, CXCursor cursor)
{
    CXType type = clang_getTypedefDeclUnderlyingType(cursor);
    CXType canonical = clang_getCanonicalType(type);

    if (canonical.kind == CXType_Enum && type.kind != CXType_Typedef) {
        json_t *values = json_object();
        clang_visitChildren(clang_getTypeDeclaration(canonical), add_enumerator, values);
        json_object_set_new(json_object_get(api, "enums"), name_of(cursor), values);
    } else {
        json_object_set_new(json_object_get(api, "types"), name_of(cursor),
                            declaration_of(type, name_of(cursor)));
    }
}

/* Arrays become pointers, and a const that binds only the callee's copy is dropped. */
static json_t *parameter_type(CXType type)
{
    if (type.kind == CXType_IncompleteArray || type.kind == CXType_ConstantArray) {
        const char *spelling = spelling_of(type);
        g_autofree char *element = g_strchomp(g_strndup(spelling, strcspn(spelling, "[")));
        return json_sprintf("%s%s*", element, g_str_has_suffix(element, "*") ? "" : " ");
    }
    const char *spelling = spelling_of(type);
    if (type.kind != CXType_Pointer && g_str_has_prefix(spelling, "const "))
        return json_string(spelling + strlen("const "));
    if (g_str_has_suffix(spelling, "*const"))
        return json_stringn(spelling, strlen(spelling) - strlen("const"));
    return json_string(spelling);
}

static void add_function(json_t *api, CXCursor cursor)
{
    CXType type = clang_getCursorType(cursor);
    if (type.kind == CXType_FunctionProto && clang_isFunctionTypeVariadic(type))
        fail("%s is variadic, and no wrapper can be generated for that", name_of(cursor));

    json_t *parameters = json_object();
    for (int i = 0; i < clang_Cursor_getNumArguments(cursor); i++) {
        CXCursor argument = clang_Cursor_getArgument(cursor, i);
        g_autofree char *fallback = g_strdup_printf("arg%d", i);
        json_object_set_new(parameters, *name_of(argument) ? name_of(argument) : fallback,
                            parameter_type(clang_getCursorType(argument)));
    }
    json_object_set_new(json_object_get(api, "functions"), name_of(cursor),
                        json_pack("{s:s, s:o}", "returns",
                                  spelling_of(clang_getCursorResultType(cursor)), "parameters",
                                  parameters));
}

static enum CXChildVisitResult add_declaration(CXCursor cursor, CXCursor parent, CXClientData api)
{
    (void)parent;
    const char *name = name_of(cursor);
    if (cursor.kind == CXCursor_EnumDecl && strcmp(name, "dnngen_release") == 0)
        clang_visitChildren(cursor, add_enumerator, json_object_get(api, "release"));
    else if (!g_str_has_prefix(name, "cudnn"))
        return CXChildVisit_Continue;
    else if (cursor.kind == CXCursor_TypedefDecl)
        add_typedef(api, cursor);
    else if (cursor.kind == CXCursor_FunctionDecl &&
             clang_getCursorLinkage(cursor) == CXLinkage_External)
        add_function(api, cursor);
    return CXChildVisit_Continue;
}

static json_t *describe_headers(char **folders, int count)
{
    g_autoptr(GPtrArray) options = g_ptr_array_new();
    for (int i = 0; i < count; i++) {
        g_ptr_array_add(options, "-I");
        g_ptr_array_add(options, folders[i]);
    }
    /* By its full path, or a cuDNN elsewhere on the system would answer for a mistyped folder. */
    g_autofree char *folder = g_canonicalize_filename(folders[0], NULL);
    g_autofree char *source =
        g_strdup_printf("#include \"%s/cudnn.h\"\n"
                        "enum dnngen_release { major = CUDNN_MAJOR, minor = CUDNN_MINOR,\n"
                        "                      patch = CUDNN_PATCHLEVEL };\n",
                        folder);
    struct CXUnsavedFile file = {"describe.c", source, strlen(source)};

    CXIndex index = clang_createIndex(0, 0);
    CXTranslationUnit unit = clang_parseTranslationUnit(
        index, file.Filename, (const char *const *)options->pdata, options->len, &file, 1, 0);
    if (!unit)
        fail("libclang could not parse %s/cudnn.h", folder);
    for (unsigned i = 0; i < clang_getNumDiagnostics(unit); i++) {
        CXDiagnostic diagnostic = clang_getDiagnostic(unit, i);
        if (clang_getDiagnosticSeverity(diagnostic) >= CXDiagnostic_Error)
            fail("%s (give cuDNN's include folder first, then CUDA's)",
                 keep(clang_getDiagnosticSpelling(diagnostic)));
        clang_disposeDiagnostic(diagnostic);
    }

    json_t *api = json_pack("{s:{}, s:{}, s:{}, s:{}}", "release", "enums", "types", "functions");
    clang_visitChildren(clang_getTranslationUnitCursor(unit), add_declaration, api);
    clang_disposeTranslationUnit(unit);
    clang_disposeIndex(index);
    return api;
}

static json_t *load_or_start(const char *path)
{
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return json_pack("{s:[], s:{}, s:{}, s:{}}", "releases", "enums", "types", "functions");
    json_error_t problem;
    json_t *description = json_load_file(path, 0, &problem);
    if (!description)
        fail("%s:%d: %s", path, problem.line, problem.text);
    return description;
}

static void add_release(json_t *releases, const char *release)
{
    size_t at = 0;
    for (; at < json_array_size(releases); at++) {
        int order = strverscmp(release, json_string_value(json_array_get(releases, at)));
        if (order == 0)
            return;
        if (order < 0)
            break;
    }
    json_array_insert_new(releases, at, json_string(release));
}

int main(int argc, char **argv)
{
    if (argc < 3)
        fail("usage: dnngen-describe FOLDER CUDNN_INCLUDE_DIR [CUDA_INCLUDE_DIR...]");

    json_auto_t *api = describe_headers(argv + 2, argc - 2);
    int major = 0, minor = 0, patch = 0;
    json_unpack(api, "{s:{s:i, s:i, s:i}}", "release", "major", &major, "minor", &minor, "patch",
                &patch);
    g_autofree char *release = g_strdup_printf("%d.%d.%d", major, minor, patch);
    g_autofree char *path = g_strdup_printf("%s/cudnn-%d.json", argv[1], major);

    json_auto_t *description = load_or_start(path);
    add_release(json_object_get(description, "releases"), release);
    json_object_update_recursive(json_object_get(description, "enums"),
                                 json_object_get(api, "enums"));
    json_object_update(json_object_get(description, "types"), json_object_get(api, "types"));
    json_object_update(json_object_get(description, "functions"),
                       json_object_get(api, "functions"));

    FILE *out = fopen(path, "w");
    if (!out || json_dumpf(description, out, JSON_INDENT(1)) || fputc('\n', out) < 0 || fclose(out))
        fail("cannot write %s", path);
    printf("%s: took in cuDNN %s, which declares %zu functions\n", path, release,
           json_object_size(json_object_get(api, "functions")));
    return 0;
}
