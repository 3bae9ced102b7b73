/* The study `demo`: synthetic cohorts, an active model for each, and example uploads. */
#pragma once

#include "server/installation.h"

/* Makes whatever is missing of it. Call before the workers start. */
bool demo_prepare(const Installation *installation, GError **error);
