"""The code behind vectors/import-onnx."""
