  - name: figures
    categories:
      - name: Drawn by program
        tasks:
          - id: figures
            name: Figures with one right answer
            quota: 6
            families: [maze, chart-recolour, shortest-path]
