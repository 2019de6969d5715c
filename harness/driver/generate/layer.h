// What the built-in generators share for drawing the layers of real networks.
#pragma once

#include <twincheck/generator.h>

// By direction; the padding by side.
typedef struct tw_layer_window {
    size_t reach[2];
    const size_t *stride;
    size_t *pad;
} tw_layer_window;

typedef enum tw_fit {
    TW_FIT_ANY,      // about so many pixels, with sides that leave any remainder
    TW_FIT_TILES,    // likewise, with sides that tiles divide
    TW_FIT_AT_LEAST, // just over so many
} tw_fit;

// Draws "same" or "valid" padding, and the batch, height and width of an input whose output has
// so many pixels.
void tw_draw_image(tw_draw *draw, const tw_layer_window *window, size_t pixels, tw_fit fit,
                   size_t shape[3]);

// A layer's activations, for an op that takes any shape: images in either layout, or tokens.
void tw_draw_activations(tw_draw *draw, tw_tensor *tensor);
