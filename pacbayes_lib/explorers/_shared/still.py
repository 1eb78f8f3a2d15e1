"""The picture that stands in for an explorer in a notebook that is not running."""

import base64
import html
import io

from matplotlib.figure import Figure

HOW_TO_REVIVE = "This is a still picture. To make it live, run the cells above and then this one."

# JupyterLab prefers a widget to the HTML in the same output, even when the widget's kernel has
# gone, and then shows an error. These rules put the next output, the spare, in its place. They
# travel with the spare, since only a live widget loads the explorers' stylesheet.
_SWAP = """\
.jp-OutputArea-child:has(.pbx-spare) { display: none; }
.jp-OutputArea-child:not(:has(.pbx, .pbx-revive)):has(+ * .pbx-spare) { display: none; }
.jp-OutputArea-child:not(:has(.pbx, .pbx-revive)) + :has(.pbx-spare) { display: flex; }
.jp-OutputArea-child:not(:has(.pbx, .pbx-revive)) + * .pbx-spare { display: block !important; }
"""


def picture(figure: Figure, description: str) -> str:
    """HTML for the figure, and a line on how to get the live explorer."""
    png = io.BytesIO()
    figure.savefig(png, format="png", dpi=100, facecolor="white")
    return (
        f'<img alt="{html.escape(description)}" '
        f'src="data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}">'
        f'<p class="pbx-revive">{HOW_TO_REVIVE}</p>'
    )


def spare(still: str) -> str:
    """A hidden copy of an explorer's HTML, which shows only after a dead widget in JupyterLab.

    An untrusted notebook loses the rules, but has no need of them: it shows no widgets, and so
    shows the first copy.
    """
    return f'<style>{_SWAP}</style><div class="pbx-spare" style="display: none">{still}</div>'
