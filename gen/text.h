/* Reads the generator's hand-kept input files. The caller owns what is returned. */
#ifndef GEN_TEXT_H
#define GEN_TEXT_H

/* The whole file; exits if it cannot be read. */
char *text_read(const char *path);

/* The file's lines, with `#` comments and trailing blanks cut off. Free with g_strfreev. */
char **text_read_lines(const char *path);

#endif
