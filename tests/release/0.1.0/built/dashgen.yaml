extensions: [../acme/acme.py]
catalogs: {acme: {}}
outputs: [runbooks]
