#include "model.h"

#include "base/memory.h"
#include "base/tool.h"

#include <stdlib.h>
#include <string.h>

enum { NEWEST_LLVM = 40, OLDEST_LLVM = 11 };

static char *find_analyzer(void) {
    const char *chosen = getenv("LLVM_MCA");
    if (chosen != NULL && chosen[0] != '\0') {
        return strchr(chosen, '/') != NULL ? tw_duplicate_string(chosen) : tw_find_tool(chosen);
    }
    char *path = NULL;
    for (int version = NEWEST_LLVM; path == NULL && version >= OLDEST_LLVM; version--) {
        char name[32];
        snprintf(name, sizeof name, "llvm-mca-%d", version);
        path = tw_find_tool(name);
    }
    return path != NULL ? path : tw_find_tool("llvm-mca");
}

// The llvm-mc beside it, of the same release.
static char *disassembler_of(const char *analyzer) {
    const char *name = strrchr(analyzer, '/');
    const char *tool = strstr(name, "llvm-mca");
    tw_text path = {0};
    tw_text_add(&path, "%.*sllvm-mc%s", (int)((tool != NULL ? tool : name + 1) - analyzer),
                analyzer, tool != NULL ? tool + strlen("llvm-mca") : "");
    return tw_text_take(&path);
}

// Any complaint is a failure: LLVM's tools drop what they cannot read, and carry on.
static bool run_llvm(const char *const *arguments, const char *input, tw_text *output,
                     tw_error *error) {
    tw_text errors = {0};
    const int status = tw_run_tool(
        &(tw_tool){.arguments = arguments, .input = input, .output = output, .errors = &errors});
    const char *said = tw_text_string(&errors);
    const char *complaint = strstr(said, "error:");
    complaint = complaint != NULL ? complaint : strstr(said, "invalid instruction");
    const bool ok = status == 0 && complaint == NULL;
    if (!ok) {
        complaint = complaint != NULL ? complaint : said;
        tw_error_set(error, "%s failed: %.*s", arguments[0], (int)strcspn(complaint, "\n"),
                     complaint);
    }
    tw_text_free(&errors);
    return ok;
}

// llvm-mca charges 100 cycles for a call, whose body is in the trace anyway.
static uint32_t without_link(uint32_t word) {
    const bool is_bl = (word & 0xfc000000) == 0x94000000;
    const bool is_blr = (word & 0xfffffc1f) == 0xd63f0000;
    return word & ~(is_bl ? 1U << 31 : 0) & ~(is_blr ? 1U << 21 : 0);
}

// QEMU's own listing will not do: it shows newer instructions as bytes.
static bool disassemble(const tw_model *model, const uint32_t *words, size_t count,
                        tw_text *assembly, tw_error *error) {
    tw_text bytes = {0};
    for (size_t i = 0; i < count; i++) {
        const uint32_t word = without_link(words[i]);
        tw_text_add(&bytes, "%u %u %u %u\n", word & 0xff, word >> 8 & 0xff, word >> 16 & 0xff,
                    word >> 24);
    }
    const char *const arguments[] = {model->disassembler, "--disassemble", "--triple=aarch64",
                                     "--mattr=+v8.6a,+fp16fml,+sve2", NULL};
    const bool ok = run_llvm(arguments, tw_text_string(&bytes), assembly, error);
    tw_text_free(&bytes);
    return ok;
}

bool tw_model_cycles(const tw_model *model, const uint32_t *words, size_t count, uint64_t *cycles,
                     tw_error *error) {
    static const char label[] = "Total Cycles:";
    tw_text core = {0};
    tw_text assembly = {0};
    tw_text report = {0};
    tw_text_add(&core, "--mcpu=%s", model->core);
    const char *const arguments[] = {model->analyzer,
                                     "--mtriple=aarch64",
                                     tw_text_string(&core),
                                     "--iterations=1",
                                     "--instruction-info=0",
                                     "--resource-pressure=0",
                                     NULL};
    bool ok = disassemble(model, words, count, &assembly, error) &&
              run_llvm(arguments, tw_text_string(&assembly), &report, error);
    const char *total = strstr(tw_text_string(&report), label);
    ok = ok && (total != NULL || TW_FAIL(error, "%s reported no cycles", model->analyzer));
    *cycles = ok ? strtoull(total + strlen(label), NULL, 10) : 0;
    tw_text_free(&core);
    tw_text_free(&assembly);
    tw_text_free(&report);
    return ok;
}

static bool read_version(tw_model *model, tw_error *error) {
    static const char label[] = "LLVM version ";
    tw_text output = {0};
    const bool ok =
        run_llvm((const char *const[]){model->analyzer, "--version", NULL}, NULL, &output, error);
    const char *found = strstr(tw_text_string(&output), label);
    const char *version = found != NULL ? found + strlen(label) : "unknown";
    snprintf(model->version, sizeof model->version, "%.*s", (int)strcspn(version, " \n"), version);
    tw_text_free(&output);
    return ok;
}

bool tw_model_open(tw_model *model, const char *core, tw_error *error) {
    *model = (tw_model){.core = core, .analyzer = find_analyzer()};
    if (model->analyzer == NULL) {
        return TW_FAIL(error, "--cycles needs llvm-mca: install it (Debian: llvm-19), or set "
                              "LLVM_MCA to its path");
    }
    model->disassembler = disassembler_of(model->analyzer);
    const uint32_t nop = 0xd503201f;
    uint64_t cycles = 0;
    return read_version(model, error) && (tw_model_cycles(model, &nop, 1, &cycles, error) ||
                                          TW_FAIL_IN(error, "--cycles %s", core));
}

void tw_model_close(tw_model *model) {
    free(model->analyzer);
    free(model->disassembler);
}
