/* The tables of the HTML report: operations, planning, failures, call counts and processes. */
#ifndef RENDER_REPORT_HTML_TABLES_H
#define RENDER_REPORT_HTML_TABLES_H

#include "render/html.h"
#include "render/report.h"

void report_put_tables(struct html *html, const struct report *report);

#endif
