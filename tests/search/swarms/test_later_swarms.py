"""The eight comparators that belong to neither paper."""

import math
from statistics import fmean

import pytest

from hbfs.search.optimizers.babc import BABC
from hbfs.search.optimizers.bde import BDE
from hbfs.search.optimizers.beo import BEO
from hbfs.search.optimizers.bhho import BHHO
from hbfs.search.optimizers.bmpa import BMPA
from hbfs.search.optimizers.bsca import BSCA
from hbfs.search.optimizers.bsma import BSMA
from hbfs.search.optimizers.cso import CSO
from tests.search.swarms.scalar import assert_follows, clip, ranked

SIGMA = 0.6965745025576968  # Mantegna's, for an exponent of 1.5


def levy(run, rows):
    above, below = run.z(2, rows, run.D)
    return [
        [SIGMA * above[i][d] / abs(below[i][d]) ** (2 / 3) for d in run.dims] for i in range(rows)
    ]


def mean_of(rows):
    return [fmean(column) for column in zip(*rows, strict=True)]


def offer(run, x, f, moved, agents=None, ties=False):
    """Evaluate `moved`; each replaces its agent if it is better. Says which did."""
    taken = []
    offers = run.evaluate([clip(row) for row in moved])
    for i, position, value in zip(agents or run.agents, *offers, strict=True):
        taken.append(value < f[i] or (ties and value == f[i]))
        if taken[-1]:
            x[i], f[i] = position, value
    return taken


def bhho(run, levy_scale=1):
    x, f = run.start()
    while (progress := (len(run.masks) - run.N) / (run.N * run.T)) < 1:
        g, m, moved, divers = run.best, mean_of(x), [], []
        for i, (e, coin, r1, r2, pick) in enumerate(run.u(run.N, 5)):
            E, J, k = 2 * (2 * e - 1) * (1 - progress), 2 * (1 - r1), x[int(pick * run.N)]
            if abs(E) >= 1 and coin < 0.5:
                moved.append([k[d] - r1 * abs(k[d] - 2 * r2 * x[i][d]) for d in run.dims])
            elif abs(E) >= 1:
                moved.append([(g[d] - m[d]) - r1 * (0 + r2 * (1 - 0)) for d in run.dims])
            elif coin >= 0.5 and abs(E) >= 0.5:
                moved.append([g[d] - x[i][d] - E * abs(J * g[d] - x[i][d]) for d in run.dims])
            elif coin >= 0.5:
                moved.append([g[d] - E * abs(g[d] - x[i][d]) for d in run.dims])
            else:
                origin = x[i] if abs(E) >= 0.5 else m
                moved.append([g[d] - E * abs(J * g[d] - origin[d]) for d in run.dims])
                divers.append(i)
        positions, values = run.evaluate([clip(row) for row in moved])
        failed = [i for i in divers if not values[i] < f[i]]
        for i in set(run.agents) - set(failed):
            x[i], f[i] = positions[i], values[i]
        if failed:
            S, LF = run.u(len(failed), run.D), levy(run, len(failed))
            Z = [
                [moved[i][d] + S[n][d] * levy_scale * LF[n][d] for d in run.dims]
                for n, i in enumerate(failed)
            ]
            offer(run, x, f, Z, failed)


def bsma(run, restart_rate=0.03, restart_draw="coordinate"):
    x, f = run.start()
    for t in run.steps:
        b, order, restarts = 1 - t / run.T, ranked(f), run.u(run.N)
        a, draws = math.atanh(b), run.coarse(5 * run.N)
        for i in run.agents:
            r, v, w, A, B = draws[5 * i : 5 * i + 5]
            smell = math.log10((min(f) - f[i]) / (min(f) - max(f) - 1e-300) + 1)
            for d in run.dims:
                W = 1 + w[d] * smell if order.index(i) + 1 <= run.N / 2 else 1 - w[d] * smell
                if restarts[i] < restart_rate:
                    x[i][d] = r[d] if restart_draw == "coordinate" else r[0]
                elif r[d] < math.tanh(abs(f[i] - run.best_fitness)):
                    gap = W * x[int(A[d] * run.N)][d] - x[int(B[d] * run.N)][d]
                    x[i][d] = run.best[d] + (-a + 2 * a * v[d]) * gap
                else:
                    x[i][d] *= -b + 2 * b * v[d]
        x, f = run.evaluate([clip(row) for row in x])


def beo(run, exploration=2, exploitation=1, generation_rate=0.5):
    x, f = run.start()
    pool, held = [x[i] for i in ranked(f)[:4]], sorted(f)[:4]
    for t in range(run.T):
        time, moved = (1 - t / run.T) ** (exploitation * t / run.T), []
        scalars, draws = run.u(run.N, 3), run.coarse(2 * run.N)
        for i, (pick, r1, r2) in enumerate(scalars):
            eq, row = [*pool, mean_of(pool)][int(5 * pick)], []
            for d, (lam, r) in enumerate(zip(draws[2 * i], draws[2 * i + 1], strict=True)):
                F = exploration * (1 if r > 0.5 else -1) * (math.exp(-lam * time) - 1)
                G = (0.5 * r1 if r2 >= generation_rate else 0) * (eq[d] - lam * x[i][d]) * F
                row.append(eq[d] + (x[i][d] - eq[d]) * F + G / lam * (1 - F))
            moved.append(clip(row))
        for i, (position, value) in enumerate(zip(*run.evaluate(moved), strict=True)):
            for rank in range(4):
                if value < held[rank] and all(value > better for better in held[:rank]):
                    pool[rank], held[rank] = position, value
            if not f[i] < value:
                x[i], f[i] = position, value


def bmpa(run, step=0.5, eddy_rate=0.2):
    (x, f), rounds, half = run.start(), run.T // 2, run.N // 2
    for t in range(rounds):
        g, CF = run.best, (1 - t / rounds) ** (2 * t / rounds)
        first, last = t < rounds / 3, t >= 2 * rounds / 3
        flying = 0 if first else run.N if last else half
        RL, RB = levy(run, flying), run.z(run.N - flying, run.D)
        moved = []
        for i in run.agents:
            R = [0.05 * value for value in RL[i]] if i < flying else RB[i - flying]
            if first or (not last and i < half):
                size = [R[d] * (g[d] - R[d] * x[i][d]) for d in run.dims]
                moved.append([x[i][d] + step * run.u() * size[d] for d in run.dims])
            else:
                moved.append([g[d] + step * CF * R[d] * (R[d] * g[d] - x[i][d]) for d in run.dims])
        offer(run, x, f, moved, ties=True)
        if run.u() < eddy_rate:
            u, U = run.u(2, run.N, run.D)
            jumps = [[CF * u[i][d] * (U[i][d] < eddy_rate) for d in run.dims] for i in run.agents]
        else:
            r, a, b = run.u(), run.rng.permutation(run.N), run.rng.permutation(run.N)
            scale = eddy_rate * (1 - r) + r
            jumps = [[scale * (x[a[i]][d] - x[b[i]][d]) for d in run.dims] for i in run.agents]
        moved = [[x[i][d] + jumps[i][d] for d in run.dims] for i in run.agents]
        offer(run, x, f, moved, ties=True)


def bsca(run, amplitude=2, selection="none", **_):
    x, f = run.start()
    for t in run.steps:
        r1, draws, moved = amplitude - t * amplitude / run.T, run.coarse(2 * run.N), []
        for i in run.agents:
            r2, r3 = [math.pi * u for u in draws[2 * i]], [2 * u for u in draws[2 * i + 1]]
            reach = [abs(r3[d] * run.best[d] - x[i][d]) for d in run.dims]
            moved.append([x[i][d] - r1 * math.cos(r2[d]) * reach[d] for d in run.dims])
        if selection == "greedy":
            offer(run, x, f, moved)
        else:
            x, f = run.evaluate([clip(row) for row in moved])


def after(i, count):
    """The others, from the next one round."""
    return [*range(i + 1, count), *range(i)]


def bde(run, scale=0.5, crossover_rate=0.9):
    x, f = run.start()
    for _ in run.steps:
        picks, u, trials = run.u(4, run.N), run.u(run.N, run.D), []
        for i in run.agents:
            others = after(i, run.N)
            a, b, c = (x[others.pop(int(picks[n][i] * len(others)))] for n in range(3))
            crosses = [u[i][d] < crossover_rate or d == int(picks[3][i] * run.D) for d in run.dims]
            trials.append(
                [a[d] + scale * (b[d] - c[d]) if crosses[d] else x[i][d] for d in run.dims]
            )
        offer(run, x, f, trials, ties=True)


def babc(run, limit=100, modification_rate=0.4):
    SN = run.N // 2
    (x, f), trials = run.evaluate(run.u(SN, run.D)), [0] * SN

    def visit(sources):
        (ks, js), (whether, phi) = run.u(2, len(sources)), run.u(2, len(sources), run.D)
        moved = [list(x[i]) for i in sources]
        for n, i in enumerate(sources):
            k = after(i, SN)[int(ks[n] * (SN - 1))]
            for d in run.dims:
                if whether[n][d] < modification_rate or d == int(js[n] * run.D):
                    moved[n][d] += (2 * phi[n][d] - 1) * (x[i][d] - x[k][d])
        for i, taken in zip(sources, offer(run, x, f, moved, sources), strict=True):
            trials[i] = 0 if taken else trials[i] + 1

    for _ in run.steps:
        visit(range(SN))
        fit = [1 / (1 + value) for value in f]
        spins = run.u(run.N - SN)
        visit([next(i for i in range(SN) if sum(fit[: i + 1]) / sum(fit) > u) for u in spins])
        if trials[i := trials.index(max(trials))] > limit:
            ([x[i]], [f[i]]), trials[i] = run.evaluate(run.u(1, run.D)), 0


def cso(run, mean_pull=0):
    (x, f), v, half = run.start(), [[0.0] * run.D for _ in run.agents], run.N // 2
    for _ in range(2 * run.T):
        order, (R1, R2), m = run.rng.permutation(run.N), run.u(2, half, run.D), mean_of(x)
        R3 = run.u(half, run.D) if mean_pull else R1
        pairs = [
            (a, b) if f[a] > f[b] else (b, a)
            for a, b in zip(order[:half], order[half:], strict=False)
        ]
        for n, (i, winner) in enumerate(pairs):
            for d in run.dims:
                v[i][d] = R1[n][d] * v[i][d] + R2[n][d] * (x[winner][d] - x[i][d])
                v[i][d] += mean_pull * R3[n][d] * (m[d] - x[i][d])
        moved = [clip([x[i][d] + v[i][d] for d in run.dims]) for i, _ in pairs]
        for (i, _), position, value in zip(pairs, *run.evaluate(moved), strict=True):
            x[i], f[i] = position, value


@pytest.mark.parametrize(
    ("optimizer", "reference", "readings"),
    [
        (BHHO, bhho, {}),
        (BHHO, bhho, {"levy_scale": 0.01}),
        (BSMA, bsma, {}),
        (BSMA, bsma, {"restart_rate": 0.3, "restart_draw": "agent"}),
        (BEO, beo, {}),
        (BEO, beo, {"exploration": 1, "exploitation": 2, "generation_rate": 0.2}),
        (BMPA, bmpa, {}),
        (BMPA, bmpa, {"step": 1, "eddy_rate": 0.6}),
        (BSCA, bsca, {}),
        (BSCA, bsca, {"transfer": "threshold", "positions": "real"}),
        (BSCA, bsca, {"amplitude": 3, "selection": "greedy"}),
        (BDE, bde, {}),
        (BDE, bde, {"scale": 0.9, "crossover_rate": 0.1}),
        (BABC, babc, {}),
        (BABC, babc, {"limit": 4, "modification_rate": 0}),
        (CSO, cso, {}),
        (CSO, cso, {"mean_pull": 0.2}),
    ],
)
def test_swarm(optimizer, reference, readings):
    assert_follows(optimizer(**readings), reference, **readings)
