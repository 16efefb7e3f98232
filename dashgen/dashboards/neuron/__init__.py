from dashgen import Extension

EXTENSION = Extension()
