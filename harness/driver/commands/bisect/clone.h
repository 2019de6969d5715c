// Makes the scratch clone. It has the user's objects, names and settings, so it fetches what a
// shallow or partial clone lacks from the user's remotes, and keeps that to itself.
#pragma once

#include "repository.h"

// Sets `folder` and `clone`.
bool tw_make_clone(tw_repository *self, tw_error *error);
// Fails unless the clone has, or can get, every commit between `good` and `bad`.
bool tw_complete_history(const tw_repository *self, tw_error *error);

// Of the repository in that folder, or the current one.
bool tw_is_shallow(const char *folder);
