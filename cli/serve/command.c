#include "cli/common/command.h"
#include "cli/common/live/live.h"
#include "cli/serve/openmetrics.h"
#include "common/base/text.h"

#include <errno.h>
#include <microhttpd.h>
#include <netdb.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define DEFAULT_HOST "127.0.0.1"
#define DEFAULT_PORT "9797"
#define MAX_CONNECTIONS 64
#define IDLE_CONNECTION_S 30
#define PLAIN_TEXT "text/plain; version=0.0.4; charset=utf-8"
#define OPENMETRICS "application/openmetrics-text"

static const char synopsis[] =
    "usage: gpugauge serve [OPTION...]\n"
    "\n"
    "Serves the values of every GPU, its processes and the attached games at /metrics, for\n"
    "Prometheus. It is read-only, and has no password or encryption.\n";

static const struct gg_option listen_option = {.flag = "listen",
                                               .argument = "ADDRESS",
                                               .help =
                                                   "PORT, HOST:PORT or [IPV6]:PORT (" DEFAULT_HOST
                                                   ":" DEFAULT_PORT "); port 0 is any free one"};

static struct addrinfo *resolve(const char *address)
{
    const char *colon = strrchr(address, ':'), *port = colon ? colon + 1 : address;
    char host[NI_MAXHOST] = DEFAULT_HOST, *end;
    if (colon && colon > address) {
        int brackets = address[0] == '[' && colon[-1] == ']';
        snprintf(host, sizeof host, "%.*s", (int)(colon - address) - 2 * brackets,
                 address + brackets);
    }
    if (strtoul(port, &end, 10) > UINT16_MAX || end == port || *end) {
        gg_message("--listen takes PORT, HOST:PORT or [IPV6]:PORT, not '%s'", address);
        return NULL;
    }
    struct addrinfo *found;
    int error = getaddrinfo(host, port, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found);
    if (error)
        gg_message("cannot listen on %s: %s", address, gai_strerror(error));
    return error ? NULL : found;
}

static int listen_on(const char *address)
{
    struct addrinfo *found = resolve(address);
    if (!found)
        return -1;
    int listener = socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (listener < 0 ||
        setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) < 0 ||
        bind(listener, found->ai_addr, found->ai_addrlen) < 0 || listen(listener, SOMAXCONN) < 0) {
        gg_message("cannot listen on %s: %s", address, strerror(errno));
        if (listener >= 0)
            close(listener);
        listener = -1;
    }
    freeaddrinfo(found);
    return listener;
}

static void print_address(int listener)
{
    struct sockaddr_storage address = {0};
    socklen_t size = sizeof address;
    char host[NI_MAXHOST] = "", port[NI_MAXSERV] = "";
    getsockname(listener, (struct sockaddr *)&address, &size);
    getnameinfo((struct sockaddr *)&address, size, host, sizeof host, port, sizeof port,
                NI_NUMERICHOST | NI_NUMERICSERV);
    if (!gg_starts_with(host, "127.") && strcmp(host, "::1") != 0)
        gg_message("whoever can reach this address can see which programs use the GPUs");
    gg_message(strchr(host, ':') ? "serving http://[%s]:%s/metrics"
                                 : "serving http://%s:%s/metrics",
               host, port);
}

static enum MHD_Result respond(struct MHD_Connection *connection, unsigned status, const char *type,
                               const char *body)
{
    struct MHD_Response *response =
        MHD_create_response_from_buffer(strlen(body), (void *)body, MHD_RESPMEM_MUST_COPY);
    if (!response)
        return MHD_NO;
    MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE, type);
    MHD_add_response_header(response, MHD_HTTP_HEADER_ALLOW, "GET, HEAD");
    enum MHD_Result result = MHD_queue_response(connection, status, response);
    MHD_destroy_response(response);
    return result;
}

/* A request only copies the latest snapshot's text, so clients cannot cause extra GPU reads. */
static enum MHD_Result handle_request(void *latest, struct MHD_Connection *connection,
                                      const char *url, const char *method, const char *version,
                                      const char *upload, size_t *upload_size, void **state)
{
    (void)version, (void)upload, (void)upload_size, (void)state;
    const char *text = *(char **)latest;
    if (strcmp(method, MHD_HTTP_METHOD_GET) != 0 && strcmp(method, MHD_HTTP_METHOD_HEAD) != 0)
        return respond(connection, MHD_HTTP_METHOD_NOT_ALLOWED, PLAIN_TEXT, "This is read-only.\n");
    if (strcmp(url, "/metrics") != 0)
        return respond(connection, MHD_HTTP_NOT_FOUND, PLAIN_TEXT, "gpugauge serves /metrics.\n");
    if (!text)
        return respond(connection, MHD_HTTP_SERVICE_UNAVAILABLE, PLAIN_TEXT, "Out of memory.\n");
    const char *accept = MHD_lookup_connection_value(connection, MHD_HEADER_KIND, "Accept");
    bool wants_openmetrics = accept && strstr(accept, OPENMETRICS);
    return respond(connection, MHD_HTTP_OK,
                   wants_openmetrics ? OPENMETRICS "; version=1.0.0; charset=utf-8" : PLAIN_TEXT,
                   text);
}

static void refresh(struct gg_live *live, char **text)
{
    json_t *snapshot = gg_live_snapshot(live);
    free(*text);
    *text = gg_openmetrics_text(snapshot, gg_live_catalog(live));
    json_decref(snapshot);
}

/* When MHD_run() must be called even if no socket is ready. */
static uint64_t http_deadline_ns(struct MHD_Daemon *daemon)
{
    MHD_UNSIGNED_LONG_LONG timeout_ms;
    if (MHD_get_timeout(daemon, &timeout_ms) != MHD_YES)
        return UINT64_MAX;
    return gpugauge_now_ns() + timeout_ms * GG_MILLISECOND;
}

/* Takes ownership of `listener`. */
static int serve(struct gg_live *live, int listener)
{
    char *text = NULL;
    struct MHD_Daemon *daemon = MHD_start_daemon(
        MHD_USE_EPOLL, 0, NULL, NULL, handle_request, &text, MHD_OPTION_LISTEN_SOCKET, listener,
        MHD_OPTION_CONNECTION_LIMIT, MAX_CONNECTIONS, MHD_OPTION_CONNECTION_TIMEOUT,
        IDLE_CONNECTION_S, MHD_OPTION_END);
    if (!daemon) {
        gg_message("cannot start the HTTP server: %s", strerror(errno));
        return EXIT_FAILURE;
    }
    /* Requests wait in the listen queue until the first snapshot. */
    bool running = true;
    while (running && !gg_live_is_due(live))
        running = gg_live_wait(live, -1, UINT64_MAX);
    if (running) {
        refresh(live, &text);
        print_address(listener);
    }
    const int events = MHD_get_daemon_info(daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd;
    while (running) {
        if (gg_live_is_due(live))
            refresh(live, &text);
        MHD_run(daemon);
        running = gg_live_wait(live, events, http_deadline_ns(daemon));
    }
    MHD_stop_daemon(daemon);
    free(text);
    return EXIT_SUCCESS;
}

static int run(int argc, char **argv)
{
    const char *address = DEFAULT_HOST ":" DEFAULT_PORT;
    const struct gg_flag flags[] = {{&listen_option, .text = &address}, {0}};
    const struct gg_live_options options = gg_live_parse(synopsis, flags, argc, argv);
    signal(SIGPIPE, SIG_IGN);
    struct gg_live *live = gg_live_create(&options);
    int listener = live ? listen_on(address) : -1;
    int status = listener < 0 ? EXIT_FAILURE : serve(live, listener);
    gg_live_destroy(live);
    return status;
}

const struct gg_command gg_command_serve = {"serve", "live values over HTTP, for Prometheus", run};
