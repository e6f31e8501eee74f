from dataclasses import replace


def maze(scene):
    def ways(so_far):
        if so_far[-1] == scene.goal:
            yield so_far
        for passage in scene.passages:
            for here, there in (passage, passage[::-1]):
                if here == so_far[-1] and there not in so_far:
                    yield from ways([*so_far, there])

    return [replace(scene, filled=frozenset(way)) for way in ways([scene.start])]
