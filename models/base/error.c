#include "models/base/error.h"

void error_set(GError **error, ErrorCode code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_set_error_literal(error, ASSAYD_ERROR, (int)code, message);
}

ErrorCode error_code(const GError *error)
{
    return error->domain == ASSAYD_ERROR ? (ErrorCode)error->code : ERROR_INTERNAL;
}
