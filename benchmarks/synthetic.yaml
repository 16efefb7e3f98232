extensions: [synthetic.py]
catalogs: {synthetic: {}}
