"""Higher layers are named by dotted string, so that imports still point down. The REST API is `console.api.entry`."""

from django.contrib import admin
from django.urls import include, path

urlpatterns = [
    path("admin/", admin.site.urls),
    path("", include("console.urls")),
]
