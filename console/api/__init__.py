"""The REST API.

Ninja takes one signal from `django.test`, which would load unittest and Jinja2 into every server: 5 MiB. So while ninja
loads, that name stands for the module in which the signal is defined.
"""

import sys
from importlib import import_module

if "django.test.signals" not in sys.modules:
    sys.modules["django.test.signals"] = import_module("django.core.signals")
    try:
        import_module("ninja")
    finally:
        del sys.modules["django.test.signals"]
