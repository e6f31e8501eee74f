# The benchmark's tasks in three levels: subset, category, task. `make stage-1` checks this file.
# Samples belong to a task's `id`, so keep the id when you rename or move a task.
# `guidance` and `examples` steer a hosted model and the reviewers. `template` is for the embedded model,
# which answers the short questions in it and fills the {slots}.
# `pool` and `roles` say which images fit. If picks are wrong, change them and run `editwright picks redo TASK`.
format: 1
subsets:
  - name: local
    categories:
      - name: Objects
        tasks:
          - id: add-object
            edit: add
            name: Add an object
            quota: 10
            protocol: atomic
            suitable: A photo of an object or a place, with room for one more small thing.
            pool:
              prompts: [a subject, a room, a street]
              avoid: [an illustration, a painting]
            guidance: >-
              Name one thing that is not in the picture and say where it goes, in relation to something
              that is. Its size, light and shadow should have to fit the scene.
            examples:
              - Put a folded newspaper on the bench, to the left of the bag.
              - Add a red kite in the sky above the lighthouse.
            template:
              ask:
                - &subject
                  name: subject
                  question: What is the main object in this picture? Answer with one or two words.
              require:
                - &photograph
                  question: Is this a photograph?
                - &visible
                  question: Does this picture show {subject}?
                - &distinct
                  question: Is the {subject} in the foreground?
              choose:
                - name: thing
                  options: [a blue butterfly, a red balloon, a paper aeroplane, a small yellow bird, a white feather]
                  unless: Is there {thing} in this picture?
              instructions:
                - Add {thing} next to the {subject}.
                - Place {thing} close to the {subject}, with lighting that matches the scene.
              checklist:
                - {dimension: IF, weight: 3, question: "Does the edited image show {thing}?"}
                - {dimension: IF, weight: 2, question: "Is the added object close to the {subject}?"}
                - &subject-kept
                  {dimension: VC, weight: 3, question: "Does the edit leave the look of the {subject} unchanged?"}
                - &rest-kept
                  {dimension: VC, weight: 2, question: "Is the rest of the scene the same as in the source image?"}
                - &no-artefacts
                  {dimension: VQ, expected: "no", question: "Are there visible seams, smears or distorted shapes?"}

          - id: remove-object
            edit: remove
            name: Remove an object
            quota: 10
            protocol: atomic
            suitable: A photo with a distinct object in front of a visible background.
            pool:
              prompts: [a subject]
              avoid: [an illustration, a painting, a texture, a close-up of an animal's face]
            guidance: >-
              Name one object so that no other could be meant. Prefer one whose shadow or reflection has
              to go too, or behind which the background must be rebuilt.
            examples:
              - Remove the bicycle that leans on the wall.
              - Take the left-hand glass off the table, along with its reflection.
            template:
              ask: [*subject]
              require:
                - *photograph
                - *distinct
                - *visible
                - &with-surroundings
                  {question: "Is this a close-up of an animal's face, or of a texture?", answer: "no"}
              instructions:
                - Remove the {subject} and fill the space so that it matches the surroundings.
                - Erase the {subject} from the picture, leaving no trace.
              checklist:
                - {dimension: IF, weight: 3, expected: "no", question: "Can any part of the {subject} still be seen?"}
                - {dimension: VQ, weight: 2, question: "Does the freed area continue the background around it?"}
                - *rest-kept
                - *no-artefacts

          - id: replace-object
            edit: replace
            name: Replace an object
            quota: 10
            protocol: atomic
            suitable: A photo with one clearly outlined main object.
            pool:
              prompts: [a subject]
              avoid: [an illustration, a painting, a close-up of an animal's face]
            guidance: >-
              Name the object and a replacement of another shape, so that repainting the surface is not
              enough. The replacement should be able to stand in the same place.
            examples:
              - Replace the teapot with a stack of three books.
              - Turn the parked scooter into a wooden handcart.
            template:
              ask: [*subject]
              require: [*photograph, *distinct, *visible, *with-surroundings]
              choose:
                - name: thing
                  options: [a potted cactus, a teddy bear, a brass lantern, a pineapple, a stone statue of an owl]
                  unless: Is there {thing} in this picture?
              instructions:
                - Replace the {subject} with {thing}.
                - Put {thing} in place of the {subject}, at about the same size.
              checklist:
                - {dimension: IF, weight: 3, question: "Is there {thing} in place of the {subject}?"}
                - {dimension: IF, weight: 2, expected: "no", question: "Can any part of the {subject} still be seen?"}
                - *rest-kept
                - *no-artefacts

      - name: Attributes
        tasks:
          - id: recolour
            edit: colour
            name: Change a colour
            quota: 10
            protocol: atomic
            suitable: A colour photo with one clearly outlined main object.
            pool:
              prompts: [a subject, a garment]
              avoid: [an illustration, a painting, a black and white photo]
            guidance: >-
              Name one object or part and a colour that it does not have. Its texture, shading and
              markings should survive, and the colour must not spill.
            examples:
              - Make the front door dark green.
              - Change the umbrella from red to pale yellow and keep its white dots.
            template:
              ask: [*subject]
              require:
                - *photograph
                - &in-colour
                  {question: "Is this a black and white picture?", answer: "no"}
                - *distinct
                - *visible
              choose:
                - name: colour
                  options: [purple, turquoise, bright pink, lime green, golden yellow]
                  unless: Is the {subject} {colour}?
              instructions:
                - Change the colour of the {subject} to {colour}.
                - Make the {subject} {colour} and leave everything else as it is.
              checklist:
                - {dimension: IF, weight: 3, question: "Is the colour of the {subject} now {colour}?"}
                - {dimension: VC, weight: 3, question: "Are the shape and texture of the {subject} unchanged?"}
                - {dimension: VC, weight: 2, expected: "no", question: "Has the new colour spread to anything else?"}
                - *no-artefacts

      - name: Portraits
        tasks:
          - id: add-accessory
            edit: add
            name: Add an accessory
            quota: 10
            protocol: atomic
            suitable: A portrait of one person whose face is clearly visible.
            pool:
              prompts: [a portrait]
              avoid: [an illustration, a painting, an animal, several people]
              needs: [face]
              min_fit: 0.4  # A person seen from the waist up will do.
            guidance: >-
              Name one thing for the person to wear. Their face, expression and pose must stay. Do not
              describe the face, since stage 5 replaces it.
            examples:
              - Give the man on the left round tortoiseshell glasses.
              - Put a knitted green hat on the child.
            template:
              require:
                - *photograph
                - question: Is there a person in this picture?
                - question: Is the person looking at the viewer?
              choose:
                - name: thing
                  options: [a straw hat, a red scarf, sunglasses, a crown of flowers]
                  unless: Is the person wearing {thing}?
              instructions:
                - Let the person wear {thing}.
                - Give the person {thing} to wear, and change nothing else.
              checklist:
                - {dimension: IF, weight: 3, question: "Is the person wearing {thing}?"}
                - {dimension: VC, weight: 3, question: "Is it still the same person, with the same expression?"}
                - *rest-kept
                - *no-artefacts

  - name: global
    categories:
      - name: Scene
        tasks:
          - id: replace-background
            name: Replace the background
            quota: 10
            protocol: atomic
            suitable: A photo whose main subject stands out from its background.
            pool:
              prompts: [a subject, a person]
              avoid: [an illustration, a painting, a texture, a close-up of an animal's face]
            guidance: >-
              Name the subject to keep and describe a new setting in a few concrete words. The subject's
              pose and outline must stay, while its light adapts.
            examples:
              - Keep the dog and put it on a snowy forest path.
              - Show the watch on black marble in place of the desk.
            template:
              ask: [*subject]
              require: [*photograph, *distinct, *visible, *with-surroundings]
              choose:
                - name: place
                  options: [a sandy beach, a snowy forest, a desert at sunset, a meadow of wild flowers]
                  unless: Does this picture show {place}?
              instructions:
                - Keep the {subject} and replace the background with {place}.
                - Change the setting to {place} without altering the {subject}.
              checklist:
                - {dimension: IF, weight: 3, question: "Does the background show {place}?"}
                - {dimension: IF, weight: 2, expected: "no", question: "Is any of the old background left?"}
                - *subject-kept
                - {dimension: VQ, question: "Does the light on the {subject} suit the new background?"}
                - *no-artefacts

          - id: change-weather
            name: Change the weather
            quota: 10
            protocol: atomic
            suitable: An outdoor photo of a landscape, street or building.
            pool:
              prompts: [an outdoor scene]
              avoid: [an illustration, a painting, a black and white photo, a room, the night sky]
            guidance: >-
              Ask for weather that the picture does not have. It should change the sky, the light and the
              ground together, while everything stays in its place.
            examples:
              - Show this street just after heavy rain, with puddles that reflect the shops.
              - Cover the valley in thick morning fog.
            template:
              require:
                - *photograph
                - question: Was this picture taken outdoors?
                - question: Is the sky visible in this picture?
                - {question: "Is this a picture of outer space?", answer: "no"}
                - *in-colour
              choose:
                - name: weather
                  options: [heavy snowfall, thick fog, pouring rain]
                  unless: Does this picture show {weather}?
              instructions:
                - Show this scene in {weather}.
                - Change the weather to {weather}, keeping everything in its place.
              checklist:
                - {dimension: IF, weight: 3, question: "Does the edited image show {weather}?"}
                - {dimension: VQ, weight: 2, question: "Do the light and the surfaces agree with the new weather?"}
                - &layout-kept
                  {dimension: VC, weight: 3, question: "Is everything still where it is in the source image?"}
                - *no-artefacts

      - name: Look
        tasks:
          - id: change-style
            name: Change the style
            quota: 10
            protocol: atomic
            suitable: A photo with a recognisable subject.
            pool:
              prompts: [a subject, a person, a building, a landscape]
              avoid: [an illustration, a painting]
            guidance: >-
              Name a medium or technique, never a living artist, and one visible trait of it. The content
              and the composition must remain recognisable.
            examples:
              - Redraw this as a woodcut print in black and ochre.
              - Turn the photo into a loose watercolour with visible paper grain.
            template:
              ask: [*subject]
              require: [*photograph, *visible]
              choose:
                - name: style
                  options: [a watercolour painting, a pencil sketch, a stained-glass window, an oil painting with thick strokes]
              instructions:
                - Turn this photo of the {subject} into {style}.
                - Redraw the whole picture as {style}, keeping the {subject} recognisable.
              checklist:
                - {dimension: IF, weight: 3, question: "Does the edited image look like {style}?"}
                - {dimension: IF, weight: 2, expected: "no", question: "Does any area still look like a photograph?"}
                - {dimension: VC, weight: 3, question: "Can you still recognise the {subject}?"}
                - *layout-kept
                - {dimension: VQ, question: "Is the style even across the whole image?"}

  - name: reference
    categories:
      - name: Composition
        tasks:
          - id: place-subject
            edit: reference
            name: Place a subject from a second image
            quota: 10
            protocol: atomic
            images: 2
            suitable: A photo of a scene or of one distinct object.
            roles:
              - name: scene
                prompts: [a scene]
                avoid: [an illustration, a painting]
              - name: subject
                prompts: [an object, an animal]
                avoid: [an illustration, a painting, people]
                needs: [isolated]
            guidance: >-
              Image 1 is the scene and image 2 supplies a subject. Refer to both by number, and say where
              the subject goes. It must remain that very object, not just one of its kind.
            examples:
              - Put the vase from image 2 on the windowsill in image 1.
              - Let the dog from image 2 lie on the rug in image 1.
            template:
              ask:
                - {<<: *subject, image: 2}
              require:
                - {<<: *distinct, image: 2}
                - {<<: *photograph, image: 2}
                - *photograph
                - *with-surroundings
                - {question: "Can you see any {subject} in this picture?", answer: "no"}
              instructions:
                - Place the {subject} from image 2 into the scene of image 1.
                - Add the {subject} shown in image 2 to image 1, matching the light of image 1.
              checklist:
                - {dimension: IF, weight: 3, question: "Does the edited image show the {subject} within the scene of image 1?"}
                - {dimension: VC, weight: 3, question: "Do the details of the {subject} match image 2?"}
                - {dimension: VC, weight: 2, question: "Is the rest of image 1 unchanged?"}
                - *no-artefacts
