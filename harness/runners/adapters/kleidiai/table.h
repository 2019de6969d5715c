// A row for each kernel: ROW(signature, name, packer of activations, packer of weights, predicate).
// Where two packers fit, the rows take turns. `bench` measures the first row that takes a case.
// kernels.c includes this twice.
// clang-format off

// Dynamically quantized activations and int4 weights, with a scale for each channel.
ROW(PACKED, matmul_clamp_f32_qai8dxp1x4_qsi4cxp4x4_1x4_neon_dotprod, &row_f32, &s4_nxk, "M=1")
ROW(PACKED, matmul_clamp_f32_qai8dxp4x8_qsi4cxp8x8_8x8x32_neon_i8mm, &row_f32, &u4_nxk, "")
ROW(PACKED, matmul_clamp_f32_qai8dxp4x8_qsi4cxp8x8_4x8x32_neon_i8mm, &row_f32, &s4_kxn, "")
ROW(PACKED, matmul_clamp_f32_qai8dxp4x8_qsi4cxp4x8_8x4x32_neon_i8mm, &row_f32, &u4_kxn, "")
ROW(PACKED, matmul_clamp_f32_qai8dxp4x8_qsi4cxp4x8_4x4x32_neon_i8mm, &row_f32, &s4_nxk, "")
ROW(PACKED, matmul_clamp_f32_qai8dxp4x8_qsi4cxp4x4_16x4x32_neon_dotprod, &row_f32, &u4_nxk, "")
ROW(PACKED, matmul_clamp_f32_qai8dxp4x4_qsi4cxp8x4_8x8x32_neon_dotprod, &row_f32, &s4_kxn, "")
ROW(PACKED, matmul_clamp_f32_qai8dxp1x8_qsi4cxp8x8_1x8x32_neon_dotprod, &row_f32, &u4_kxn, "")
ROW(PACKED, matmul_clamp_f32_qai8dxp1x8_qsi4cxp4x8_1x4x32_neon_dotprod, &row_f32, &s4_nxk, "")
ROW(PACKED, matmul_clamp_f32_qai8dxp1vlx8_qsi4cxp4vlx8_1vlx4vl_sme2_mopa, &row_f32, &u4_sme, "")
ROW(PACKED, matmul_clamp_f32_qai8dxp1x4_qsi4cxp4vlx4_1x4vl_sme2_sdot, &row_f32, &u4_sme, "")
ROW(PACKED, matmul_clamp_f16_qai8dxp1x8_qsi4cxp4x8_1x4_neon_dotprod, &row_f16, &u4_nxk, "M=1")
ROW(PACKED, matmul_clamp_f16_qai8dxp1x4_qsi4cxp4x4_1x4_neon_dotprod, &row_f16, &s4_kxn, "M=1")
ROW(PACKED, matmul_clamp_f16_qai8dxp4x8_qsi4cxp4x8_16x4_neon_i8mm, &row_f16, &s4_nxk, "")
ROW(PACKED, matmul_clamp_f16_qai8dxp4x4_qsi4cxp4x4_16x4_neon_dotprod, &row_f16, &u4_kxn, "")

// The same with int8 weights.
ROW(PACKED, matmul_clamp_f32_qai8dxp1x8_qsi8cxp4x8_1x4_neon_dotprod, &row_f32, &s8_nxk, "M=1")
ROW(PACKED, matmul_clamp_f32_qai8dxp1x4_qsi8cxp4x4_1x4_neon_dotprod, &row_f32, &s8_kxn, "M=1")
ROW(PACKED, matmul_clamp_f32_qai8dxp4x8_qsi8cxp4x8_16x4_neon_i8mm, &row_f32, &s8_kxn, "")
ROW(PACKED, matmul_clamp_f32_qai8dxp4x4_qsi8cxp4x4_16x4_neon_dotprod, &row_f32, &s8_nxk, "")
ROW(PACKED, matmul_clamp_f16_qai8dxp1x8_qsi8cxp4x8_1x4_neon_dotprod, &row_f16, &s8_kxn, "M=1")
ROW(PACKED, matmul_clamp_f16_qai8dxp1x4_qsi8cxp4x4_1x4_neon_dotprod, &row_f16, &s8_nxk, "M=1")
ROW(PACKED, matmul_clamp_f16_qai8dxp4x8_qsi8cxp4x8_16x4_neon_i8mm, &row_f16, &s8_nxk, "")
ROW(PACKED, matmul_clamp_f16_qai8dxp4x4_qsi8cxp4x4_16x4_neon_dotprod, &row_f16, &s8_kxn, "")

// Weights in blocks.
ROW(RHS_BLOCKS, matmul_clamp_f32_qai8dxp1x8_qsi4c32p8x8_1x8_neon_dotprod, &row_f32, &c32_nxk, "M=1")
ROW(RHS_BLOCKS, matmul_clamp_f32_qai8dxp1x8_qsi4c32p8x8_1x8x32_neon_dotprod, &row_f32, &c32_kxn, "M=1")
ROW(RHS_BLOCKS, matmul_clamp_f32_qai8dxp1x8_qsi4c32p4x8_1x4x32_neon_dotprod, &row_f32, &c32_nxk, "M=1")
ROW(RHS_BLOCKS, matmul_clamp_f32_qai8dxp1x4_qsi4c32p8x4_1x8_neon_dotprod, &row_f32, &c32_kxn, "M=1")
ROW(RHS_BLOCKS, matmul_clamp_f32_qai8dxp1x4_qsi4c32p4x4_1x4_neon_dotprod, &row_f32, &c32_nxk, "M=1")
ROW(RHS_BLOCKS, matmul_clamp_f32_qai8dxp4x8_qsi4c32p4x8_16x4x32_neon_i8mm, &row_f32, &c32_nxk, "")
ROW(RHS_BLOCKS, matmul_clamp_f32_qai8dxp4x8_qsi4c32p4x8_8x4x32_neon_i8mm, &row_f32, &c32_kxn, "")
ROW(RHS_BLOCKS, matmul_clamp_f32_qai8dxp4x8_qsi4c32p8x8_4x8_neon_i8mm, &row_f32, &c32_nxk, "")
ROW(RHS_BLOCKS, matmul_clamp_f32_qai8dxp4x8_qsi4c32p8x8_4x8x32_neon_i8mm, &row_f32, &c32_kxn, "")
ROW(RHS_BLOCKS, matmul_clamp_f32_qai8dxp4x4_qsi4c32p4x4_16x4_neon_dotprod, &row_f32, &c32_kxn, "")
ROW(RHS_BLOCKS, matmul_clamp_f32_qai8dxp4x4_qsi4c32p8x4_4x8_neon_dotprod, &row_f32, &c32_nxk, "")

// Both in blocks.
ROW(BOTH_BLOCKS, matmul_clamp_f32_qsi8d32p1x4_qsi4c32p4x4_1x4_neon_dotprod, &q8_0, &q4_0, "M=1")
ROW(BOTH_BLOCKS, matmul_clamp_f32_qsi8d32p4x8_qsi4c32p4x8_16x4_neon_i8mm, &q8_0, &q4_0, "")
ROW(BOTH_BLOCKS, matmul_clamp_f32_qsi8d32p4x8_qsi4c32p4x8_8x4x32_neon_i8mm, &q8_0, &q4_0, "")
ROW(BOTH_BLOCKS, matmul_clamp_f32_qsi8d32p4x4_qsi4c32p4x4_16x4_neon_dotprod, &q8_0, &q4_0, "")
ROW(BOTH_BLOCKS, matmul_clamp_f32_qsi8d32p1x8_qsi4c32p4x8_1x4x32_neon_dotprod, &q8_0, &q4_0, "")
ROW(BOTH_BLOCKS, matmul_clamp_f32_qsi8d32p1x4_qsi4c32p4vlx4_1x4vl_sme2_sdot, &q8_0_sme, &q4_0_sme, "M=1")
ROW(BOTH_BLOCKS, matmul_clamp_f32_qsi8d32p1vlx4_qsi4c32p4vlx4_1vlx4vl_sme2_mopa, &q8_0_sme, &q4_0_sme, "")
ROW(BOTH_BLOCKS, matmul_clamp_f32_qsi8d32p1x8_qai4c32p4x8_1x4_neon_dotprod, &block_f32, &a32_nxk, "M=1")
ROW(BOTH_BLOCKS, matmul_clamp_f32_qsi8d32p4x8_qai4c32p4x8_8x4_neon_i8mm, &block_f32, &a32_nxk, "")
ROW(BOTH_BLOCKS, matmul_clamp_f16_qsi8d32p1x8_qai4c32p4x8_1x4_neon_dotprod, &block_f16, &a32_nxk, "M=1")
ROW(BOTH_BLOCKS, matmul_clamp_f16_qsi8d32p4x8_qai4c32p4x8_8x4_neon_i8mm, &block_f16, &a32_nxk, "")

// fully_connected.
ROW(UNPACKED, matmul_clamp_f32_f32_f32p8x1biasf32_6x8x4_neon_mla, NULL, &f32_8, "")
ROW(UNPACKED, matmul_clamp_f32_f32_f32p16vlx1b_1x16vl_sme2_mla, NULL, &f32_16vl, "M=1")
ROW(UNPACKED, matmul_clamp_f32_f32_f32p2vlx1b_1x16vl_sme2_mla, NULL, &f32_kxn, "M=1")
ROW(PACKED, matmul_clamp_f32_f32p2vlx1_f32p2vlx1biasf32_sme2_mopa, &x32_2vl, &f32_nxk, "")
ROW(UNPACKED, matmul_clamp_f16_f16_f16p16x1biasf16_6x16x8_neon_mla, NULL, &f16_16, "")
ROW(UNPACKED, matmul_clamp_f16_f16_f16p2vlx2b_1x16vl_sme2_dot, NULL, &f16_kxn, "M=1")
ROW(PACKED, matmul_clamp_f16_f16p2vlx2_f16p2vlx2_2vlx2vl_sme2_mopa, &x16_2vl, &f16_nxk, "")
ROW(PACKED, matmul_clamp_f32_bf16p1x4_bf16p12x4b_1x36_neon_dot, &bf16_1x4, &bf16_12, "M=1")
ROW(PACKED, matmul_clamp_f32_bf16p8x4_bf16p12x4b_8x12_neon_mmla, &bf16_8x4, &bf16_12, "")
ROW(PACKED, matmul_clamp_f32_bf16p2vlx2_bf16p2vlx2_2vlx2vl_sme2_mopa, &bf16_2vl, &bf16_kxn, "")
ROW(UNPACKED_Q8, matmul_clamp_qai8_qai8_qsi8cxp2vlx4sb_1x16vl_sme2_dot, NULL, &qs8_kxn, "M=1")
ROW(PACKED_Q8, matmul_clamp_qai8_qai8p2vlx4_qsi8cxpsb2vlx4_2vlx2vl_sme2_mopa, &x8_2vl, &qs8_kxn, "")

// conv2d.
ROW(INDIRECT, imatmul_clamp_f32_f32p2vlx1_f32p2vlx1b_2vlx2vl_sme2_mopa, &x32_pixels, &f32_taps, "")
ROW(INDIRECT, imatmul_clamp_f16_f16p2vlx2_f16p2vlx2_2vlx2vl_sme2_mopa, &x16_pixels, &f16_taps, "")
ROW(INDIRECT_Q8, imatmul_clamp_qai8_qai8p2vlx4_qsi8cxpsb2vlx4_2vlx2vl_sme2_mopa, &x8_pixels, &qs8_taps, "")
