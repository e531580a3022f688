import math

import pytest

from hbfs.search.optimizers.bfa import BFA
from hbfs.search.optimizers.bgsa import BGSA
from hbfs.search.optimizers.bmvo import BMVO
from hbfs.search.optimizers.bpso import BPSO
from hbfs.search.optimizers.bsbo import BSBO
from hbfs.search.optimizers.bsfs import BSFS
from hbfs.search.optimizers.bwoa import BWOA
from tests.search.swarms.scalar import assert_follows, clip, half_up, ranked


def redrawn(row, spares):
    return [x if 0 <= x <= 1 else spare for x, spare in zip(row, spares, strict=True)]


def bgsa(run, gravity=100, decay=20, distance_power=1, final_percent=2, bounds="clip", **_):
    (x, f), v = run.start(), [[0.0] * run.D for _ in run.agents]
    for t in run.steps:
        m = [(max(f) - value) / (max(f) - min(f)) if max(f) > min(f) else 1 for value in f]
        G = gravity * math.exp(-decay * t / run.T)
        percent = final_percent + (100 - final_percent) * (1 - t / run.T)
        heaviest = ranked(f)[: max(1, half_up(run.N * percent / 100))]
        inertia, u = run.u(run.N, run.D), run.coarse(len(heaviest) * run.N)
        for i in run.agents:
            for d in run.dims:
                v[i][d] = inertia[i][d] * v[i][d] + G * sum(
                    u[n * run.N + i][d] * m[j] / sum(m) * (x[j][d] - x[i][d])
                    / (math.dist(x[i], x[j]) ** distance_power + 2**-52)
                    for n, j in enumerate(heaviest)
                    if j != i
                )  # fmt: skip
        moved = [[x[i][d] + v[i][d] for d in run.dims] for i in run.agents]
        x, f = run.evaluate(
            [clip(row) if bounds == "clip" else redrawn(row, run.u(run.D)) for row in moved]
        )


def bpso(run, update="sequential", last_inertia=0.4, max_velocity=6, transfer="s2"):
    x, f = run.start_from_bits()
    p, v = [list(row) for row in x], [[0.0] * run.D for _ in run.agents]
    for t in run.steps:
        w, (r1, r2, r3) = 0.9 - (0.9 - last_inertia) * t / run.T, run.u(3, run.N, run.D)
        g = run.best
        for i in run.agents:
            g = run.best if update == "sequential" else g
            for d in run.dims:
                pull = 2 * r1[i][d] * (p[i][d] - x[i][d]) + 2 * r2[i][d] * (g[d] - x[i][d])
                v[i][d] = min(max(w * v[i][d] + pull, -max_velocity), max_velocity)
                if transfer == "s2":
                    x[i][d] = float(1 / (1 + math.exp(-v[i][d])) > r3[i][d])
                elif abs(math.tanh(v[i][d])) > r3[i][d]:
                    x[i][d] = 1 - x[i][d]
            if (value := run.score(x[i])) < f[i]:
                p[i], f[i] = list(x[i]), value


def bsfs(run, offspring=2, walk_rate=1, bounds="auto", positions="real"):
    x, f = run.start()

    def bounded(row, spares):
        clips = bounds == "clip" or (bounds, positions) == ("auto", "bits")
        return clip(row) if clips else redrawn(row, spares)

    def offer(i, proposal, ties=False):
        [position], [value] = run.evaluate([proposal])
        if value < f[i] or (ties and value == f[i]):
            x[i], f[i] = position, value

    def chances():
        order = ranked(f)
        return [1 - (run.N - (order.index(i) + 1) + 1) / run.N for i in run.agents]

    for t in run.steps:
        g, old, count = run.best, list(x), run.N * offspring
        walks, z, spares = run.u(count), run.z(count, run.D + 2), run.u(count, run.D)
        for n in range(count):
            parent, (z1, z2) = old[n // offspring], z[n][-2:]
            noise = [math.log(t) / t * abs(parent[d] - g[d]) * z[n][d] for d in run.dims]
            if walks[n] < walk_rate:
                child = [g[d] + noise[d] + z1 * g[d] - z2 * parent[d] for d in run.dims]
            else:
                child = [parent[d] + noise[d] for d in run.dims]
            offer(n // offspring, bounded(child, spares[n]))

        old, chance = list(x), chances()
        first, second = run.rng.permuted([run.agents, run.agents], axis=1)
        u, whether = run.u(2, run.N, run.D)
        for i in run.agents:
            mixed = [old[first[i]][d] - u[i][d] * (old[second[i]][d] - old[i][d]) for d in run.dims]
            point = [mixed[d] if whether[i][d] < chance[i] else old[i][d] for d in run.dims]
            spares = [draw / (chance[i] or 1) for draw in whether[i]]
            offer(i, bounded(point, spares), ties=True)

        g, chance = run.best, chances()
        movers = [i for i in ranked(f) if run.u() < chance[i]]
        draws, spares = run.u(len(movers), 4), run.u(len(movers), run.D)
        for i, (pick, other, kind, u), spare in zip(movers, draws, spares, strict=True):
            k = int(pick * run.N)
            j = [*range(k + 1, run.N), *range(k)][int(other * (run.N - 1))]
            if kind < 0.5:
                point = [x[i][d] - u * (x[k][d] - g[d]) for d in run.dims]
            else:
                point = [x[i][d] + u * (x[k][d] - x[j][d]) for d in run.dims]
            offer(i, bounded(point, spare))


def bwoa(run, spiral="widening"):
    x, _ = run.start()
    for t in run.steps:
        tau, g = (t - 1) / run.T, run.best
        draws, partners = run.u(run.N, 4), run.u(run.N, run.D)
        for i, (r1, r2, p, r3) in enumerate(draws):
            A, C = 2 * (1 - tau) * (2 * r1 - 1), 2 * r2
            turn = 1 - (2 + tau * (spiral == "widening")) * r3
            for d in run.dims:
                if p >= 0.5:
                    radius = abs(g[d] - x[i][d]) * math.exp(turn)
                    x[i][d] = g[d] + radius * math.cos(2 * math.pi * turn)
                else:
                    prey = g if abs(A) < 1 else x[int(partners[i][d] * run.N)]
                    x[i][d] = prey[d] - A * abs(C * prey[d] - x[i][d])
        x, _ = run.evaluate([clip(row) for row in x])


def bmvo(run, exploitation=6):
    x, f = run.start()
    for t in run.steps:
        wep, tdr = 0.2 + 0.8 * t / run.T, 1 - t ** (1 / exploitation) / run.T ** (1 / exploitation)
        x[0], (r1, r2, r3) = list(x[ranked(f)[0]]), run.u(3, run.N, run.D)
        for i in run.agents[1:]:
            for d in run.dims:
                if r1[i][d] < sorted(f)[i] / math.hypot(*f):
                    x[i][d] = x[0][d]
                if r2[i][d] < wep:
                    x[i][d] = run.best[d] + tdr * (2 * r3[i][d] - 1)
        x, f = run.evaluate([clip(row) for row in x])


def bsbo(run, mutates="moved", mutation_rate=0.05, mutation_width=0.02):
    x, f = run.start()
    for _ in run.steps:
        P = [1 / (1 + value) / sum(1 / (1 + other) for other in f) for value in f]
        (spins, whether), children = run.u(2, run.N, run.D), [list(row) for row in x]
        for i in run.agents:
            for d in run.dims:
                j = next(j for j in run.agents if sum(P[: j + 1]) > spins[i][d])
                children[i][d] += 0.94 / (1 + P[j]) * ((x[j][d] + run.best[d]) / 2 - x[i][d])
                if whether[i][d] < mutation_rate:
                    base = children if mutates == "moved" else x
                    children[i][d] = base[i][d] + mutation_width * run.z()
        children, values = run.evaluate([clip(row) for row in children])
        x, f = x + children, f + values
        x, f = ([pool[i] for i in ranked(f)[: run.N]] for pool in (x, f))


def bfa(run, step=0.5, absorption=1):
    x, f = run.start()
    for _ in run.steps:
        step *= (1e-4 / 0.9) ** (1 / run.T)
        old, f = [x[i] for i in ranked(f)], sorted(f)
        x, pairs = list(old), [(i, j) for i in run.agents for j in run.agents if f[j] < f[i]]
        for (i, j), u in zip(pairs, run.coarse(len(pairs)), strict=True):
            beta = 0.2 + 0.8 * math.exp(-absorption * math.dist(x[i], x[j]) ** 2)
            x[i] = [x[i][d] * (1 - beta) + beta * old[j][d] + step * (u[d] - 0.5) for d in run.dims]
        x, f = run.evaluate([clip(row) for row in x])


@pytest.mark.parametrize(
    ("optimizer", "reference", "readings"),
    [
        (BGSA, bgsa, {}),
        (BGSA, bgsa, {"positions": "real"}),
        (BGSA, bgsa, {"bounds": "redraw"}),
        (BGSA, bgsa, {"gravity": 2, "decay": 1, "distance_power": 2, "final_percent": 40}),
        (BPSO, bpso, {}),
        (BPSO, bpso, {"update": "synchronous"}),
        (BPSO, bpso, {"last_inertia": 0.6, "max_velocity": 2}),
        (BPSO, bpso, {"transfer": "v2"}),
        (BSFS, bsfs, {}),
        (BSFS, bsfs, {"bounds": "clip"}),
        (BSFS, bsfs, {"positions": "bits"}),
        (BSFS, bsfs, {"positions": "bits", "bounds": "redraw"}),
        (BSFS, bsfs, {"offspring": 3, "walk_rate": 0.5}),
        (BWOA, bwoa, {}),
        (BWOA, bwoa, {"spiral": "fixed"}),
        (BMVO, bmvo, {}),
        (BMVO, bmvo, {"exploitation": 2}),
        (BSBO, bsbo, {}),
        (BSBO, bsbo, {"mutates": "old", "mutation_rate": 0.3, "mutation_width": 0.4}),
        (BFA, bfa, {}),
        (BFA, bfa, {"step": 0.25, "absorption": 0.1}),
    ],
)
def test_swarm(optimizer, reference, readings):
    assert_follows(optimizer(**readings), reference, **readings)
