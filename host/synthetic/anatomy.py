"""A synthetic person's ear: anatomical curves, bent at random, and the relief that they make."""

from functools import cache

import numpy as np

from auricle.host.synthetic.canvas import Canvas, Curve, Field, ramp

# fmt: off
ANATOMY = {
    "outline": [(.21, -.12), (.22, -.27), (.155, -.425), (.0, -.5), (-.16, -.455), (-.265, -.3), (-.285, -.1),
                (-.24, .1), (-.145, .27), (-.055, .42), (.07, .5), (.18, .455), (.225, .33)],
    "helix": [(.125, -.13), (.135, -.26), (.09, -.37), (-.01, -.42), (-.125, -.385), (-.2, -.27), (-.22, -.1),
              (-.185, .07), (-.105, .23)],
    "helix_crus": [(.18, -.28), (.165, -.15), (.11, -.065), (.035, -.025), (-.04, .0)],
    "antihelix": [(.0, .19), (-.09, .125), (-.135, .0), (-.115, -.13), (-.09, -.25), (-.045, -.37)],
    "inferior_crus": [(-.125, -.06), (-.06, -.165), (.03, -.215), (.135, -.23)],
    "fossa": [(-.025, -.25), (.03, -.36), (.11, -.33), (.115, -.27)],
    # Anticlockwise from under the inferior crus: back wall, antitragus, notch, tragus.
    "concha": [(.125, -.195), (.035, -.18), (-.05, -.12), (-.092, -.01), (-.07, .09), (-.015, .145), (.05, .14),
               (.095, .205), (.145, .24), (.178, .19), (.148, .11), (.165, .03), (.165, -.04), (.135, -.1)],
    "antitragus": [(-.02, .19), (.045, .18), (.08, .235)],
    "tragus": [(.205, .0), (.185, .095), (.215, .18)],
    "canal": [(.145, .02), (.13, .07), (.135, .115)],
    "lobe": [(-.02, .29), (.06, .33), (.14, .33)],
    "hairline": [(.75, .05), (.46, -.12), (.3, -.38), (.1, -.5), (-.17, -.47), (-.33, -.26), (-.39, .1), (-.6, .55)],
}
# fmt: on


@cache
def spline(knots: int, steps: int = 6) -> Curve:
    """Return the matrix that turns `knots` points into a Catmull-Rom curve through them."""
    t = np.arange(steps)[:, None] / steps
    basis = np.array([[0, 2, 0, 0], [-1, 0, 1, 0], [2, -5, 4, -1], [-1, 3, -3, 1]]) / 2
    weights = t ** np.arange(4) @ basis
    points = np.eye(knots)[[0, *range(knots), knots - 1]]
    return np.vstack([*(weights @ points[i : i + 4] for i in range(knots - 1)), points[-1]])


def draw_shape(traits: np.random.Generator) -> dict[str, Curve]:
    """Bend the common anatomy by one smooth warp, so that neighbouring parts move together, then each part a little."""
    waves = traits.normal(0, 1, (2, 12)) * np.repeat([4.0, 9.0, 15.0], 4)
    phases = traits.uniform(0, 2 * np.pi, 12)
    amplitudes = traits.normal(0, 1, (12, 2)) * np.repeat([0.011, 0.006, 0.0035], 4)[:, None]
    curves = {}
    for name, landmarks in ANATOMY.items():
        points = np.array(landmarks)
        points += np.sin(points @ waves + phases) @ amplitudes
        points += traits.normal(0, 0.035 if name == "hairline" else 0.006, points.shape)
        curves[name] = spline(len(points)) @ points
    low, high = curves["outline"].min(axis=0), curves["outline"].max(axis=0)
    scale = np.array([traits.uniform(0.9, 1.12), 1]) / (high - low)[1]
    return {name: (curve - (low + high) / 2) * scale for name, curve in curves.items()}


def draw_relief(
    canvas: Canvas, curves: dict[str, Curve], traits: np.random.Generator, spread: float = 0.2
) -> tuple[Field, Field, Field]:
    """Return the height above the head, the pinna's mask and the canal's. Depths vary by `spread`."""

    def some(typical: float) -> float:
        return typical * float(np.exp(traits.normal(0, spread)))

    # The pinna stands off the head at the back and at the lobe, and merges into the cheek.
    cheek = np.array([[0.25, 0.25], [0.42, 0.15], [0.42, -0.1]])
    pinna = canvas.area(np.vstack([curves["outline"], cheek]), 0.004)
    standoff = ramp(canvas.x - 0.6 * canvas.y**2, 0.25, -0.15)
    relief = pinna * standoff * (0.03 + 0.075 * canvas.blur(pinna, 0.022))

    # The helix overhangs the scapha, and flattens out toward the lobe.
    hollow = canvas.area(np.vstack([curves["helix"], [[-0.03, 0.33], [0.1, 0.2]]]), 0.005)
    rim = ramp(canvas.y, some(0.3), -0.25) * (1 - ramp(canvas.y, -0.24, -0.08) * ramp(canvas.x, -0.12, 0.05))
    inner = canvas.blur(hollow, 0.016)
    relief -= rim * (some(0.028) * hollow + some(0.03) * inner)

    folds = np.hypot(
        canvas.ridge(curves["antihelix"], some(0.045)) * ramp(canvas.y, -0.5, -0.05) * some(0.026),
        canvas.ridge(curves["inferior_crus"], some(0.024)) * some(0.016) * ramp(canvas.x, -0.14, 0.0),
    )
    relief += folds * inner - some(0.03) * canvas.area(curves["fossa"], 0.022) * hollow
    relief += some(0.016) * canvas.ridge(curves["antitragus"], some(0.035))
    relief += some(0.018) * canvas.ridge(curves["tragus"], some(0.03))
    relief -= some(0.008) * canvas.ridge(curves["lobe"], some(0.04))

    concha = canvas.area(curves["concha"], 0.006)
    crus = np.minimum(canvas.ridge(curves["helix_crus"], some(0.036)), 1)
    overhang = ramp(canvas.x + 0.4 * np.abs(canvas.y), -0.1, 0.16)  # the back wall slopes; the others are steep
    wall = concha * overhang + canvas.blur(concha, 0.018) * (1 - overhang)
    bowl = wall * (some(0.032) + some(0.06) * canvas.blur(concha, 0.035))
    relief += crus * (0.008 + bowl * (0.05 + 0.75 * ramp(canvas.x, -0.08, 0.16))) - bowl

    canal = np.minimum(canvas.ridge(curves["canal"], some(0.035)), 1) * concha
    return relief, pinna * ramp(canvas.x, 0.3, 0.22), canal
