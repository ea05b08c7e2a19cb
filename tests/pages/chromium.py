"""Starts the system's Chromium, without its own uses of the network."""

import os
import shutil

FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


def launch(playwright):
    program = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        raise FileNotFoundError("install Chromium, or name it in $CHROMIUM")
    return playwright.chromium.launch(executable_path=program, args=FLAGS)
