# The ten disciplines of GRADE, with its quotas. The wording is ours. Each task's `families` draw its figures with
# their answers, so it needs no photos and no model. A drawn sample has its family's protocol, `exact` or `reasoning`.
# To use your own figures, delete a task's `families`, or under `extends` write `change: {TASK: {families: []}}`.
# Give each figure its solution in the metadata column `target`, name an endpoint under [vlm] to draft them, and name
# experts under [review]. The task's other keys are for such figures.
# `pool` and `roles` say which images fit. If picks are wrong, change them and run `editwright picks redo TASK`.
format: 1
subsets:
  - name: sciences
    categories:
      - name: Formal and natural sciences
        tasks:
          - id: mathematics
            name: Mathematics
            quota: 112
            families: [grid-reflection, derivative-graph, angle-chase]
            suitable: A geometric figure, a solid, a function's graph or a statistical chart.
            pool:
              prompts: [a geometry diagram, a graph of a function, a chart]
              avoid: [a landscape, people]
              screen: {max_white: 1.0, min_side: 200}
            guidance: Ask for a construction or a transformation by its name, with one right result.
            examples:
              - Draw the circle that touches all three sides.
              - Add the graph of this function's derivative.
            hints:
              - Does it pass through the right points?
              - Are tangency, symmetry and intercepts right?
            rubric:
              reasoning: The construction is mathematically correct.
              consistency: Parts that the answer does not touch keep their place and style.
              readability: Labels, symbols and lines are distinct and do not overlap.
            implicit: true
            aliases: [math, plane geometry, solid geometry, functions, graphs and statistics]
            protocol: reasoning
          - id: chemistry
            name: Chemistry
            quota: 75
            families: [functional-group, balance-equation]
            suitable: A structural formula, a reaction scheme or apparatus.
            pool:
              prompts: [a chemical structure, a chemical equation, laboratory glassware]
              avoid: [a landscape, people]
              screen: {max_white: 1.0, min_side: 200}
            guidance: Give reagents or conditions, and ask for the product or the observation.
            examples:
              - Draw the main product with hydrogen bromide.
              - Show the tube after silver nitrate is added.
            hints:
              - Is each bond and charge right?
              - Is the rest of the skeleton unchanged?
            rubric:
              reasoning: The structure or observation is the one that the reaction gives.
              consistency: Parts that the answer does not touch keep their place and style.
              readability: Labels, symbols and lines are distinct and do not overlap.
            implicit: true
            aliases: [chem]
            protocol: reasoning
          - id: physics
            name: Physics
            quota: 64
            families: [refraction, lamp-circuit]
            suitable: A diagram of forces, rays, fields or a circuit.
            pool:
              prompts: [a force diagram, a ray diagram, a circuit diagram, magnetic field lines]
              avoid: [a landscape, people]
              screen: {max_white: 1.0, min_side: 200}
            guidance: Ask for what a law implies in this very set-up.
            examples:
              - Complete the ray's path through the prism.
              - Draw all the forces on the sliding block.
            hints:
              - Is each direction right?
              - Are relative sizes right?
            rubric:
              reasoning: The additions obey the law that applies.
              consistency: Parts that the answer does not touch keep their place and style.
              readability: Labels, symbols and lines are distinct and do not overlap.
            implicit: true
            aliases: [phy]
            protocol: reasoning
          - id: biology
            name: Biology
            quota: 54
            families: [punnett-square, dna-strand]
            suitable: A diagram of a cell, an organ, a pedigree or a food web.
            pool:
              prompts: [a diagram of a cell, an anatomical drawing, a pedigree chart, a food chain diagram]
              avoid: [a landscape, people]
              screen: {max_white: 1.0, min_side: 200}
            guidance: Ask for the next stage, or to mark a part that is given only by its function.
            examples:
              - Show this cell in the next phase of division.
              - Shade the chamber that pumps blood to the lungs.
            hints:
              - Is the right structure chosen?
              - Are counts, such as of chromosomes, right?
            rubric:
              reasoning: The structure or stage is biologically correct.
              consistency: Parts that the answer does not touch keep their place and style.
              readability: Labels, symbols and lines are distinct and do not overlap.
            implicit: true
            aliases: [bio]
            protocol: reasoning
          - id: computer-science
            name: Computer science
            quota: 28
            families: [search-tree, shortest-path]
            suitable: A tree, a graph, an automaton or a logic circuit.
            pool:
              prompts: [a binary tree diagram, a graph with nodes and edges, a state diagram, logic gates]
              avoid: [a landscape, people]
              screen: {max_white: 1.0, min_side: 200}
            guidance: Name an operation or an algorithm, and ask for the state after it.
            examples:
              - Insert 14 into this search tree.
              - Mark a minimum spanning tree in red.
            hints:
              - Is each node and edge right?
              - Does the invariant hold afterwards?
            rubric:
              reasoning: The state is the one that the algorithm gives.
              consistency: Parts that the answer does not touch keep their place and style.
              readability: Labels, symbols and lines are distinct and do not overlap.
            implicit: true
            aliases: [cs]
            protocol: reasoning
          - id: geography
            name: Geography
            quota: 32
            families: [contour-shading]
            suitable: A map, a contour plan or a climate diagram.
            pool:
              prompts: [a map, a contour map]
              avoid: [people]
              screen: {max_white: 1.0, min_side: 200}
            guidance: Ask to mark what follows from the relief, the latitude or the season.
            examples:
              - Draw where a stream would run from the saddle.
              - Add the prevailing winds for July.
            hints:
              - Is the place right?
              - Is the direction right?
            rubric:
              reasoning: The marking agrees with the map and with geography.
              consistency: Parts that the answer does not touch keep their place and style.
              readability: Labels, symbols and lines are distinct and do not overlap.
            implicit: true
            aliases: [geo]
            protocol: reasoning
  - name: humanities
    categories:
      - name: Society and the arts
        tasks:
          - id: economics
            name: Economics
            quota: 60
            families: [demand-shift, payoff-matrix]
            suitable: A diagram of curves with labelled axes.
            pool:
              prompts: [a supply and demand graph, an economics diagram with curves]
              avoid: [a landscape, people]
              screen: {max_white: 1.0, min_side: 200}
            guidance: Describe an event or a policy, and ask for its effect on the diagram.
            examples:
              - Show what a poor harvest does to this market.
              - Shade the welfare lost to the price ceiling.
            hints:
              - Has the right curve moved the right way?
              - Is the new equilibrium marked?
            rubric:
              reasoning: The diagram shows the effect that theory predicts.
              consistency: Parts that the answer does not touch keep their place and style.
              readability: Labels, symbols and lines are distinct and do not overlap.
            implicit: true
            aliases: [eco, econ]
            protocol: reasoning
          - id: history
            name: History
            quota: 27
            families: [timeline]
            suitable: A historical map, a timeline or a family tree.
            pool:
              prompts: [a historical map, a timeline, a genealogy chart]
              avoid: [people]
              screen: {max_white: 1.0, min_side: 200}
            guidance: Ask for a fact by its date or its event, with one accepted answer.
            examples:
              - Put the missing dynasty on the timeline.
              - Mark the route of the first voyage around the world.
            hints:
              - Are names and dates right?
              - Is the order or the extent right?
            rubric:
              reasoning: The addition agrees with the historical record.
              consistency: Parts that the answer does not touch keep their place and style.
              readability: Labels, symbols and lines are distinct and do not overlap.
            implicit: true
            aliases: [his]
            protocol: reasoning
          - id: sports
            name: Sports
            quota: 44
            families: [bracket]
            suitable: A pitch diagram, a game position or a scoreboard.
            pool:
              prompts: [a tactics diagram of a pitch, a chess position, a scoreboard, a tournament bracket]
              avoid: [an athlete]
              screen: {max_white: 1.0, min_side: 200}
            guidance: Ask for what the rules or a named tactic require.
            examples:
              - Draw the offside line at this moment.
              - Play White's mate in one.
            hints:
              - Is it legal under the rules?
              - Are the other players or pieces in place?
            rubric:
              reasoning: The result is right under the rules of the game.
              consistency: Parts that the answer does not touch keep their place and style.
              readability: Labels, symbols and lines are distinct and do not overlap.
            implicit: true
            aliases: [sport]
            protocol: reasoning
          - id: music
            name: Music
            quota: 24
            families: [transposition]
            suitable: A short passage of notation, a keyboard or a chord chart.
            pool:
              prompts: [sheet music, a piano keyboard diagram, a chord chart]
              avoid: [a musician]
              screen: {max_white: 1.0, min_side: 200}
            guidance: Ask for a transposition, a chord or a completion by its name.
            examples:
              - Transpose this bar up a perfect fifth.
              - Add the rest that completes the bar.
            hints:
              - Is each pitch right?
              - Do the durations fill the bar?
            rubric:
              reasoning: The notation is musically correct.
              consistency: Parts that the answer does not touch keep their place and style.
              readability: Labels, symbols and lines are distinct and do not overlap.
            implicit: true
            protocol: reasoning
