#include "server/http.h"

#include "handlers/multipart.h"
#include "handlers/router.h"
#include "models/base/limits.h"
#include "models/base/spool.h"

#include <gio/gio.h>
#include <microhttpd.h>
#include <netdb.h>

enum { IDLE_SECONDS = 60, MOST_CONNECTIONS = 900, CONNECTION_BUFFER = 256 << 10, SECONDS_TO_FINISH = 10 };

/* Clients that are still sending do not read a refusal, so a refused body up to this size is read and dropped. */
#define LONGEST_DRAIN (64 * MIB)
/* A larger body streams to a temporary file. */
#define LARGEST_IN_MEMORY (32 * MIB)

struct Http {
    GSocket *socket;
    char *url, *certificate, *private_key;
    bool behind_proxy;
    Service *service;
    struct MHD_Daemon *daemon;
    int under_way;
};

typedef struct {
    Request request;
    Response response;
    GError *refusal;
    Spool *body;
    size_t dropped;
    char address[NI_MAXHOST];
} Exchange;

static const char *header(struct MHD_Connection *connection, const char *name)
{
    return MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name);
}

/* A proxy appends the address that it saw; whatever stands before that is the client's own claim. */
static void find_address(const Http *http, struct MHD_Connection *connection, char *address)
{
    const char *forwarded = http->behind_proxy ? header(connection, "X-Forwarded-For") : NULL;
    if (forwarded) {
        g_strlcpy(address, strchr(forwarded, ',') ? strrchr(forwarded, ',') + 1 : forwarded, NI_MAXHOST);
        g_strstrip(address);
        return;
    }
    const struct sockaddr *peer = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CLIENT_ADDRESS)->client_addr;
    getnameinfo(peer, sizeof(struct sockaddr_in6), address, NI_MAXHOST, NULL, 0, NI_NUMERICHOST);
}

static enum MHD_Result add_argument(void *context, enum MHD_ValueKind kind UNUSED, const char *name,
                                    size_t name_length UNUSED, const char *value, size_t length)
{
    Exchange *exchange = context;
    /* A name on its own, as in ?values, switches something on. */
    return !*name || fields_add(exchange->request.query, name, value ? value : "true", value ? length : 4,
                                &exchange->refusal)
               ? MHD_YES
               : MHD_NO;
}

static enum MHD_Result send_response(struct MHD_Connection *connection, Exchange *exchange)
{
    Response *response = &exchange->response;
    if (exchange->refusal)
        respond_problem(response, exchange->refusal);
    size_t size = 0;
    const void *bytes = g_bytes_get_data(response->body, &size);
    struct MHD_Response *reply = MHD_create_response_from_buffer_with_free_callback_cls(
        size, (void *)bytes, (MHD_ContentReaderFreeCallback)g_bytes_unref, g_bytes_ref(response->body));
    MHD_add_response_header(reply, "Content-Type", response->content_type);
    MHD_add_response_header(reply, "Cache-Control", "no-store");
    MHD_add_response_header(reply, "X-Content-Type-Options", "nosniff");
    if (!json_object_get(response->headers, "Content-Security-Policy"))
        MHD_add_response_header(
            reply, "Content-Security-Policy",
            "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'");
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach (response->headers, name, value)
        MHD_add_response_header(reply, name, json_string_value(value));
    enum MHD_Result queued = MHD_queue_response(connection, response->status, reply);
    MHD_destroy_response(reply);
    return queued;
}

static enum MHD_Result begin(Http *http, struct MHD_Connection *connection, Exchange *exchange)
{
    Request *request = &exchange->request;
    find_address(http, connection, exchange->address);
    request->address = exchange->address;
    request->authorization = header(connection, "Authorization");
    request->content_type = header(connection, "Content-Type");
    request->prefer = header(connection, "Prefer");
    request->service = http->service;
    request->query = json_object();
    const char *declared = header(connection, "Content-Length");
    size_t size = declared ? g_ascii_strtoull(declared, NULL, 10) : 0;
    if (router_admit(request, &exchange->response, &exchange->refusal) &&
        router_check_size(request, size, &exchange->refusal))
        MHD_get_connection_values_n(connection, MHD_GET_ARGUMENT_KIND, add_argument, exchange);
    exchange->body = spool_new(size > LARGEST_IN_MEMORY ? 0 : LARGEST_IN_MEMORY);
    bool refuse_now = exchange->refusal && (header(connection, "Expect") || size > LONGEST_DRAIN);
    return refuse_now ? send_response(connection, exchange) : MHD_YES;
}

static enum MHD_Result receive(Exchange *exchange, const char *data, size_t size)
{
    if (exchange->refusal ||
        !router_check_size(&exchange->request, spool_size(exchange->body) + size, &exchange->refusal) ||
        !spool_append(exchange->body, data, size, &exchange->refusal))
        exchange->dropped += size;
    return exchange->dropped <= LONGEST_DRAIN ? MHD_YES : MHD_NO;
}

static enum MHD_Result finish(struct MHD_Connection *connection, Exchange *exchange)
{
    exchange->request.body = exchange->refusal ? NULL : spool_finish(exchange->body, &exchange->refusal);
    /* The time that a handler takes is not the client's idleness. */
    MHD_set_connection_option(connection, MHD_CONNECTION_OPTION_TIMEOUT, 0U);
    if (!exchange->refusal)
        router_handle(&exchange->request, &exchange->response, &exchange->refusal);
    MHD_set_connection_option(connection, MHD_CONNECTION_OPTION_TIMEOUT, (unsigned)IDLE_SECONDS);
    return send_response(connection, exchange);
}

/* Called once with the headers, then with each piece of the body, and last with none. */
static enum MHD_Result on_request(void *context, struct MHD_Connection *connection, const char *path,
                                  const char *method, const char *version UNUSED, const char *data, size_t *size,
                                  void **state)
{
    Http *http = context;
    Exchange *exchange = *state;
    if (!exchange) {
        g_atomic_int_inc(&http->under_way);
        *state = exchange = g_new0(Exchange, 1);
        exchange->request = (Request){.method = method, .path = path};
        return begin(http, connection, exchange);
    }
    size_t received = *size;
    *size = 0;
    return received > 0 ? receive(exchange, data, received) : finish(connection, exchange);
}

static void on_completed(void *context, struct MHD_Connection *connection UNUSED, void **state,
                         enum MHD_RequestTerminationCode reason UNUSED)
{
    Exchange *exchange = g_steal_pointer(state);
    if (!exchange)
        return;
    request_clear(&exchange->request);
    response_clear(&exchange->response);
    g_clear_error(&exchange->refusal);
    spool_free(exchange->body);
    g_free(exchange);
    g_atomic_int_add(&((Http *)context)->under_way, -1);
}

static GSocketAddress *parse_address(const char *text, GError **error)
{
    const char *colon = strrchr(text, ':');
    guint64 port = 0;
    g_autofree char *host = colon ? g_strstrip(g_strdelimit(g_strndup(text, (size_t)(colon - text)), "[]", ' ')) : NULL;
    GSocketAddress *address =
        host && g_ascii_string_to_unsigned(colon + 1, 10, 0, 65535, &port, NULL)
            ? g_inet_socket_address_new_from_string(g_str_equal(host, "localhost") ? "127.0.0.1" : host, (guint)port)
            : NULL;
    return address ? address
                   : fail_null(error, ERROR_INVALID, "--listen takes an address and a port, such as 127.0.0.1:8080");
}

static bool load_tls(Http *http, const json_t *settings, GError **error)
{
    const char *certificate = json_get_text(settings, "tls-cert");
    const char *key = json_get_text(settings, "tls-key");
    if (!certificate != !key)
        return fail(error, ERROR_INVALID, "--tls-cert and --tls-key go together");
    return !key || (g_file_get_contents(certificate, &http->certificate, NULL, error) &&
                    g_file_get_contents(key, &http->private_key, NULL, error));
}

Http *http_bind(const json_t *settings, GError **error)
{
    g_autoptr(Http) http = g_new0(Http, 1);
    http->behind_proxy = json_get_flag(settings, "behind-proxy");
    g_autoptr(GSocketAddress) address = parse_address(json_get_text(settings, "listen"), error);
    if (!address || !load_tls(http, settings, error))
        return NULL;
    if (!g_inet_address_get_is_loopback(g_inet_socket_address_get_address(G_INET_SOCKET_ADDRESS(address))) &&
        !http->certificate && !http->behind_proxy)
        return fail_null(error, ERROR_INVALID,
                         "without TLS, keys and results would cross the network in the clear, so assayd listens on "
                         "loopback only; give --tls-cert and --tls-key, or --behind-proxy if a proxy provides TLS");
    http->socket =
        g_socket_new(g_socket_address_get_family(address), G_SOCKET_TYPE_STREAM, G_SOCKET_PROTOCOL_TCP, error);
    if (!http->socket)
        return NULL;
    g_socket_set_listen_backlog(http->socket, SOMAXCONN);
    g_autoptr(GSocketAddress) bound =
        g_socket_bind(http->socket, address, TRUE, error) && g_socket_listen(http->socket, error)
            ? g_socket_get_local_address(http->socket, error)
            : NULL;
    if (!bound)
        return NULL;
    g_autofree char *place = g_socket_connectable_to_string(G_SOCKET_CONNECTABLE(bound));
    http->url = g_strconcat(http->certificate ? "https://" : "http://", place, NULL);
    return g_steal_pointer(&http);
}

bool http_start(Http *http, Service *service, GError **error)
{
    struct MHD_OptionItem tls[] = {{MHD_OPTION_HTTPS_MEM_CERT, 0, http->certificate},
                                   {MHD_OPTION_HTTPS_MEM_KEY, 0, http->private_key},
                                   {MHD_OPTION_HTTPS_PRIORITIES, 0, (char[]){"NORMAL:-VERS-TLS1.0:-VERS-TLS1.1"}},
                                   {MHD_OPTION_END, 0, NULL}};
    unsigned flags = MHD_USE_THREAD_PER_CONNECTION | MHD_USE_INTERNAL_POLLING_THREAD | MHD_USE_POLL | MHD_USE_ITC;
    http->service = service;
    http->daemon = MHD_start_daemon(flags | (http->certificate ? MHD_USE_TLS : 0), 0, NULL, NULL, on_request, http,
                                    MHD_OPTION_LISTEN_SOCKET, g_socket_get_fd(http->socket),
                                    MHD_OPTION_NOTIFY_COMPLETED, on_completed, http, MHD_OPTION_CONNECTION_TIMEOUT,
                                    (unsigned)IDLE_SECONDS, MHD_OPTION_CONNECTION_LIMIT, (unsigned)MOST_CONNECTIONS,
                                    MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)CONNECTION_BUFFER, MHD_OPTION_ARRAY,
                                    http->certificate ? tls : &tls[G_N_ELEMENTS(tls) - 1], MHD_OPTION_END);
    return http->daemon || fail(error, ERROR_INTERNAL, "the HTTP server did not start%s",
                                http->certificate ? "; check the TLS certificate and its key" : "");
}

const char *http_url(const Http *http)
{
    return http->url;
}

void http_stop(Http *http)
{
    MHD_quiesce_daemon(http->daemon);
    gint64 deadline = g_get_monotonic_time() + SECONDS_TO_FINISH * G_TIME_SPAN_SECOND;
    while (g_atomic_int_get(&http->under_way) > 0 && g_get_monotonic_time() < deadline)
        g_usleep(5 * G_TIME_SPAN_MILLISECOND);
    g_clear_pointer(&http->daemon, MHD_stop_daemon);
}

void http_free(Http *http)
{
    g_clear_object(&http->socket);
    g_free(http->url);
    g_free(http->certificate);
    g_free(http->private_key);
    g_free(http);
}
