#include "server/commands.h"

#include "models/store/audit.h"
#include "server/demo.h"
#include "server/http.h"
#include "server/settings.h"
#include "server/workers.h"

static const Param serve_params[] = {
    {"listen", PARAM_TEXT, "The address and port", .fallback = "\"127.0.0.1:8080\""},
    DATABASE_PARAMS,
    WORKER_PARAMS,
    {"rate-limit", PARAM_INTEGER, "Requests a second for each key; 0 for no limit", "1000", .low = 0, .high = 1e9},
    {"tls-cert", PARAM_TEXT, "A certificate chain in PEM, to serve HTTPS", .high = PATH_BYTES},
    {"tls-key", PARAM_TEXT, "Its private key in PEM", .high = PATH_BYTES},
    {"behind-proxy", PARAM_FLAG, .help = "A proxy in front provides TLS and X-Forwarded-For"},
    {"trusted-signers", PARAM_TEXT,
     "Public keys, separated by commas, of the installations whose models may be imported", .high = 10000},
    {"demo", PARAM_FLAG, .help = "Add the study `demo`, with synthetic cohorts and active models"},
    {0},
};

static const Param worker_params[] = {DATABASE_PARAMS, WORKER_PARAMS, {0}};
static const Param database_params[] = {DATABASE_PARAMS, {0}};

static const Param key_params[] = {
    {"study", PARAM_TEXT, "The study's name", .required = true},
    {"role", PARAM_TEXT, "admin, analyst, submitter or auditor", .required = true, .choices = ROLES},
    {"name", PARAM_TEXT, .help = "Who or what holds the key"},
    DATABASE_PARAMS,
    {0},
};

static void greet(const Http *http, const char *data_dir, bool demo)
{
    bool plain = strspn(data_dir, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "/._-") == strlen(data_dir);
    g_autofree char *folder = plain ? g_strdup(data_dir) : g_shell_quote(data_dir);
    g_print("assayd " ASSAYD_VERSION " is ready (research use only)\n  Page       %s/\n  Admin key  %s/admin.key\n",
            http_url(http), folder);
    if (demo)
        g_print("  Demo key   %s/demo.key\nScore a synthetic example:\n"
                "  curl -H \"Authorization: Bearer $(cat %s/demo.key)\" -F data=@%s/examples/spectrum-case.csv "
                "%s/v1/spectra\n",
                folder, folder, folder, http_url(http));
}

static bool serve(const json_t *settings, GError **error)
{
    bool demo = json_get_flag(settings, "demo");
    g_autoptr(Http) http = http_bind(settings, error);
    g_autoptr(Installation) installation = http ? installation_open(settings, OPEN_TO_SERVE, error) : NULL;
    g_autofree char *study =
        installation ? installation_found_study(installation, "default", "admin.key", error) : NULL;
    if (!study || (demo && !demo_prepare(installation, error)))
        return false;
    store_listen(installation->store);
    g_autoptr(Service) service = service_new(installation->store, json_get_number(settings, "rate-limit"),
                                             json_get_text(settings, "trusted-signers"), error);
    if (!service)
        return false;
    g_autoptr(Workers) workers UNUSED = workers_start(installation, settings);
    stop_signals_catch();
    if (!http_start(http, service, error))
        return false;
    greet(http, installation->data_dir, demo);
    installation_await_stop(installation);
    service_stop(service);
    http_stop(http);
    return true;
}

static bool work(const json_t *settings, GError **error)
{
    g_autoptr(Installation) installation = installation_open(settings, OPEN_TO_JOIN, error);
    if (!installation)
        return false;
    store_listen(installation->store);
    g_autoptr(Workers) workers UNUSED = workers_start(installation, settings);
    stop_signals_catch();
    g_print("assayd " ASSAYD_VERSION " is waiting for jobs\n");
    installation_await_stop(installation);
    return true;
}

static bool create_key(const json_t *settings, GError **error)
{
    g_autoptr(Installation) installation = installation_open(settings, OPEN_TO_JOIN, error);
    g_autofree char *study =
        installation ? studies_ensure(installation->store, json_get_text(settings, "study"), error) : NULL;
    NewKey wanted = {json_get_text(settings, "role"), json_get_text(settings, "name"), 0};
    g_autoptr(json_t) key = study ? keys_create(installation->store, (Actor){study, "operator"}, wanted, error) : NULL;
    if (key)
        g_print("%s\n", json_get_text(key, "key"));
    return key != NULL;
}

static bool verify_audit(const json_t *settings, GError **error)
{
    g_autoptr(Installation) installation = installation_open(settings, OPEN_EXISTING, error);
    g_autoptr(json_t) chains = installation ? audit_chains(installation->store, error) : NULL;
    if (!chains)
        return false;
    bool intact = true;
    const char *name = NULL;
    json_t *id = NULL;
    json_object_foreach (chains, name, id) {
        g_autoptr(json_t) verdict = audit_verify(installation->store, json_string_value(id), error);
        if (!verdict)
            return false;
        intact &= json_get_flag(verdict, "intact");
        if (json_get_flag(verdict, "intact"))
            g_print("%s: intact, %zu entries\n", name, json_get_count(verdict, "entries"));
        else
            g_print("%s: BROKEN at entry %zu: %s\n", name, json_get_count(verdict, "entry"),
                    json_get_text(verdict, "problem"));
    }
    return intact || fail(error, ERROR_CONFLICT, "the audit log does not verify");
}

const Command commands[] = {
    {"serve", "Serve the API and the page, and run training jobs.", serve_params, serve},
    {"worker", "Run training jobs only, against the same database.", worker_params, work},
    {"key create", "Print a new API key, making its study if that is new.", key_params, create_key},
    {"audit verify", "Verify every study's audit log and records.", database_params, verify_audit},
    {"run-job", NULL, database_params, workers_run_job},
    {0},
};
