/* The "format" and "version" of each JSON file that gpugauge writes. A reader opens every version
 * up to the one given here. tests/released/ keeps a sample of each released version. */
#pragma once

/* FILE.json beside a log. The version covers the log's columns too. */
#define GG_LOG_FORMAT "gpugauge-log"
#define GG_LOG_VERSION 2

#define GG_CAPTURE_FORMAT "gpugauge-capture"
#define GG_CAPTURE_VERSION 1

#define GG_TRACE_FORMAT "gpugauge-trace"
#define GG_TRACE_VERSION 1

/* The output of `report --json`. report/page/page.html chooses its view by these names. */
#define GG_REPORT_FORMAT "gpugauge-report"
#define GG_REPORT_VERSION 1
#define GG_CAPTURE_REPORT_FORMAT "gpugauge-capture-report"
#define GG_CAPTURE_REPORT_VERSION 1
