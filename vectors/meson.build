if get_option('tests')
  subdir('onnx_import')
endif
