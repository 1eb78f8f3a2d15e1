"""What the explorers share, in Python, JavaScript and CSS. `assets.py` joins the last two."""
