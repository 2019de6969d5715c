// The vector lengths at which each kernel is checked. Sets are as in protocol/lengths.h.
#pragma once

#include "session.h"

// As in "vl=128|256".
void tw_print_lengths(tw_text *out, tw_vector_mode mode, uint32_t set);
// Adds terms that keep cases to those of the lengths which the predicate allows. False if a mode
// has some lengths, and it allows none of them.
bool tw_confine_to_lengths(tw_where *where, const tw_op *op, const uint32_t sets[TW_VECTOR_MODES]);

// For tw_session_open: finds what the CPU offers, and which of it is for each kernel.
bool tw_plan_lengths(tw_session *session, tw_error *error);

// Makes a case's lengths those at which the kernel would run: the default where it has no use for
// one, and its own in place of a default that its `where` rules out.
void tw_fit_lengths(const tw_session_kernel *kernel, tw_length lengths[TW_VECTOR_MODES]);
// Why the session has no such length, as in "which the CPU lacks".
const char *tw_why_length_is_missing(const tw_session *session, tw_length length);

// Whether the CPU is QEMU's `max`, which in a later release has all that this one lacks.
bool tw_newer_qemu_would_help(const tw_session *session);
// Whether the kernel needs SME, and the emulator gets that wrong.
bool tw_is_misemulated(const tw_session *session, const tw_session_kernel *kernel);

// cross/run looks for the first in what `list` says.
#define TW_NEWER_QEMU "a newer QEMU"
#define TW_QEMU_REMEDY TW_NEWER_QEMU " (cross/run --qemu newer)"
