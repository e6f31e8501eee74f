format: 1
subsets:
  - name: global
    categories:
      - name: Colour
        tasks:
          - id: black-and-white
            name: Make it black and white
            quota: 4
            protocol: checklist
            suitable: A colour photo.
            guidance: Ask for all colour to go, and for nothing else to change.
            examples: [Turn the street scene into a black-and-white photo.]
            template:
              ask:
                - name: subject
                  question: What is the main object in this picture? Answer with one or two words.
              require:
                - {question: "Is this a black-and-white photo?", answer: "no"}
              instructions: ["Make this picture of the {subject} black and white."]
              checklist:
                - {dimension: IF, question: "Is this a black-and-white photo?"}
                - {dimension: VC, question: "Does the edited image show the {subject}?"}
                - {dimension: VQ, question: "Is the edited image blurred?", expected: "no"}
