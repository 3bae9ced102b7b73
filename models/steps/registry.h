/* Every step that a recipe can name. The list ends with NULL. */
#pragma once

#include "models/base/method.h"

extern const Method *const all_steps[];
