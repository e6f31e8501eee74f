# Modelled on WeGenEditBench: its three groups, its size and its atomic protocol. Its 148 task types are not public,
# so these 15 tasks and their quotas are ours. Drafting these tasks needs an endpoint under [vlm].
# A task with `families` draws its samples, each with its family's protocol. Delete that key to use your own images.
# `pool` and `roles` say which images fit. If picks are wrong, change them and run `editwright picks redo TASK`.
format: 1
subsets:
  - name: single-image
    categories:
      - name: Precise edits
        tasks:
          - id: one-among-many
            edit: local
            name: One among many
            quota: 200
            suitable: Several objects of one kind.
            pool:
              prompts: [several pieces of fruit, three glasses, a few bottles, several balls, a group of animals,
                a row of objects]
              avoid: [an illustration, a painting, a crowd]
              needs: [countable]
            guidance: Pick out one by order, size or neighbour, and change only that.
            examples:
              - Open the third umbrella from the right.
              - Make the smallest boat red.
            hints:
              - One item for choosing the right object, and one for the change.
              - One item for its lookalikes staying the same.
            rubric:
              task correctness: The edit falls on the one object that was meant.
              edit execution: Each requested change is made, fully and in the right place.
              preservation: Nothing else is added, lost or moved.
              visual quality: No seams, distortion or loss of sharpness.
            protocol: atomic
          - id: state-change
            edit: local
            name: Change of state
            quota: 200
            suitable: Something that can open, fill, burn, break or fold.
            pool:
              prompts: [a door, a window, a box, a bottle, a drink, a candle, a book, an umbrella, a laptop]
              avoid: [an illustration, a painting]
            guidance: Ask for another state of the same object.
            examples:
              - Open the suitcase and show that it is empty.
              - Let the candle burn halfway down.
            hints:
              - One item for the new state.
              - One item for each part that comes into view.
            rubric:
              task correctness: The object is in the new state and is still itself.
              edit execution: Each requested change is made, fully and in the right place.
              preservation: Nothing else is added, lost or moved.
              visual quality: No seams, distortion or loss of sharpness.
            protocol: atomic
          - id: constrained-edit
            name: Edit with constraints
            quota: 200
            suitable: A subject that overlaps or touches other things.
            pool:
              prompts: [a person at work, a laid table, a cluttered desk, a still life, a hand holding an object]
              avoid: [an illustration, a painting, a product photo]
              needs: [several-objects]
            guidance: Ask for one change, and name two nearby things that must not change.
            examples:
              - Make the sofa green, but not its cushions or its legs.
              - Remove the fence, and keep the ivy and its shadow.
            hints:
              - One item for the change.
              - One item for each thing that is protected.
            rubric:
              task correctness: The change is made and every constraint holds.
              edit execution: Each requested change is made, fully and in the right place.
              preservation: Nothing else is added, lost or moved.
              visual quality: No seams, distortion or loss of sharpness.
            protocol: atomic
          - id: chained-edits
            name: Chained edits
            quota: 200
            suitable: A scene with several movable things.
            pool:
              prompts: [a laid table, a cluttered desk, a living room, a kitchen, a still life, objects on a table]
              avoid: [an illustration, a painting]
              needs: [several-objects]
            guidance: Give two or three steps, each of which builds on the last.
            examples:
              - Add a plate, move the pear onto it, then cut the pear in half.
              - Open the window and sit the cat on its sill, looking out.
            hints:
              - One item for each step's visible result.
              - No item for a state that a later step undoes.
            rubric:
              task correctness: The image shows the state after the last step.
              edit execution: Each requested change is made, fully and in the right place.
              preservation: Nothing else is added, lost or moved.
              visual quality: No seams, distortion or loss of sharpness.
            protocol: atomic
          - id: repair
            name: Repair
            quota: 200
            suitable: A photo with damage, glare, an obstruction or a tilt.
            pool:
              prompts: [a damaged old photo, a photo with glare, a tilted photo, a photo through a fence]
              avoid: [an illustration, a painting]
            guidance: Name the fault and its place.
            examples:
              - Remove the glare from the shop window.
              - Straighten the horizon and mend the torn corner.
            hints:
              - One item for each fault.
              - One item for the detail that was beneath it.
            rubric:
              task correctness: The fault is gone and what replaces it is plausible.
              edit execution: Each requested change is made, fully and in the right place.
              preservation: Nothing else is added, lost or moved.
              visual quality: No seams, distortion or loss of sharpness.
            protocol: atomic
          - id: extract
            name: Extract
            quota: 200
            suitable: A distinct object that is partly hidden or worn.
            pool:
              prompts: [a fashion model, a person at work, a hand holding an object]
              avoid: [an illustration, a painting]
            guidance: Ask for the object alone, whole and in a stated view.
            examples:
              - Show her cardigan laid flat on white.
              - Extract the logo from the mug as a flat graphic.
            hints:
              - One item for completeness.
              - One item for each distinctive detail.
            rubric:
              task correctness: The object is isolated, complete and unaltered.
              edit execution: Each requested change is made, fully and in the right place.
              preservation: Nothing else is added, lost or moved.
              visual quality: No seams, distortion or loss of sharpness.
            protocol: atomic
  - name: text-heavy
    categories:
      - name: Documents and designs
        tasks:
          - id: dense-text
            name: Edit dense text
            quota: 190
            families: [replace-word]
            suitable: A page, menu or label with many lines.
            pool:
              prompts: [a page of text, a label with text]
              avoid: [a chart]
              needs: [text]
              screen: {max_white: 1.0, min_side: 200}
            guidance: Change one or two short pieces among much text, and quote them.
            examples:
              - On the menu, change the price of soup to “6.50”.
              - Replace “Tuesday” with “Friday” in the second paragraph.
            hints:
              - One item for each quoted change.
              - One item for the surrounding lines being identical.
            rubric:
              task correctness: The quoted text is exact and no other character has changed.
              edit execution: Each requested change is made, fully and in the right place.
              preservation: Nothing else is added, lost or moved.
              visual quality: No seams, distortion or loss of sharpness.
            protocol: atomic
          - id: table-edit
            name: Edit a table
            quota: 190
            families: [table-sort, receipt-total]
            suitable: A table, a timetable or a receipt.
            pool:
              prompts: [a table of numbers, a timetable, a receipt]
              avoid: [a chart]
              needs: [text]
              screen: {max_white: 1.0, min_side: 200}
            guidance: Add, delete or reorder a row or a column, giving all new cells.
            examples:
              - Add a last row with “Total” and “128”.
              - Exchange the second and third columns.
            hints:
              - One item for the structure.
              - One item for cells staying with their headings.
            rubric:
              task correctness: The table has the asked structure and every cell is right.
              edit execution: Each requested change is made, fully and in the right place.
              preservation: Nothing else is added, lost or moved.
              visual quality: No seams, distortion or loss of sharpness.
            protocol: atomic
          - id: poster-layout
            name: Rework a layout
            quota: 190
            families: [align-elements]
            suitable: A poster or a slide with several blocks of text.
            pool:
              prompts: [a poster]
              avoid: [a screenshot]
              needs: [text]
              screen: {max_white: 1.0, min_side: 200}
            guidance: Move or resize blocks, and keep their words.
            examples:
              - Move the date under the title and double its size.
              - Set the three points side by side.
            hints:
              - One item for each moved block.
              - One item for the wording being unchanged.
            rubric:
              task correctness: The blocks are arranged as asked, with their words intact.
              edit execution: Each requested change is made, fully and in the right place.
              preservation: Nothing else is added, lost or moved.
              visual quality: No seams, distortion or loss of sharpness.
            protocol: atomic
          - id: interface-edit
            name: Edit an interface
            quota: 190
            suitable: A screenshot of an application or a site.
            pool:
              prompts: [a screenshot]
              avoid: [a video game, a chart]
              needs: [text]
              screen: {max_white: 1.0, min_side: 200}
            guidance: Change the state or label of one control, as a user or a designer would.
            examples:
              - Switch on “Dark mode” and leave the theme as it is.
              - Rename the “Send” button to “Schedule”.
            hints:
              - One item for the control.
              - One item for alignment with its neighbours.
            rubric:
              task correctness: The control has the asked state or label, in the interface's own style.
              edit execution: Each requested change is made, fully and in the right place.
              preservation: Nothing else is added, lost or moved.
              visual quality: No seams, distortion or loss of sharpness.
            protocol: atomic
  - name: multi-reference
    categories:
      - name: References
        tasks:
          - id: two-objects
            name: Two objects into a scene
            quota: 160
            suitable: A scene, or one distinct object.
            roles:
              - name: scene
                prompts: [a scene]
                avoid: [an illustration, a painting]
              - name: object
                prompts: [an object]
                avoid: [an illustration, a painting, people]
                needs: [isolated]
              - name: second object
                prompts: [an object]
                avoid: [an illustration, a painting, people]
                needs: [isolated]
            guidance: Give each object of images 2 and 3 its own place in image 1.
            examples:
              - In image 1, put the clock from image 2 on the wall and the plant from image 3 below it.
              - Lay the book from image 2 and the glasses from image 3 on the bed in image 1.
            hints:
              - One item for each object's place.
              - One item for each object's likeness.
            rubric:
              task correctness: Each reference goes to its own place, with none confused.
              edit execution: Each requested change is made, fully and in the right place.
              preservation: Nothing else is added, lost or moved.
              visual quality: No seams, distortion or loss of sharpness.
            images: 3
            protocol: atomic
          - id: outfit
            name: Assemble an outfit
            quota: 160
            suitable: A person, or one garment or accessory.
            roles:
              - name: person
                prompts: [a full-length person]
                avoid: [an illustration, a painting, several people]
                needs: [one-person]
              - name: garment
                prompts: [a garment]
                avoid: [an illustration, a painting, a portrait]
              - name: pair of shoes
                prompts: [shoes]
                avoid: [an illustration, a painting, people]
              - name: accessory
                prompts: [a bag, a hat]
                avoid: [an illustration, a painting, people]
            guidance: Dress the person of image 1 in the items of images 2, 3 and 4.
            examples:
              - Dress the woman in image 1 in the coat from image 2, the boots from image 3 and the bag from image
                4.
              - Let the man in image 1 wear what image 2, image 3 and image 4 show.
            hints:
              - One item for each garment.
              - One item for the person's face and pose.
            rubric:
              task correctness: Every item is worn in the right way.
              edit execution: Each requested change is made, fully and in the right place.
              preservation: Nothing else is added, lost or moved.
              visual quality: No seams, distortion or loss of sharpness.
            images: 4
            protocol: atomic
          - id: split-references
            name: One trait from each
            quota: 160
            suitable: An object, a pattern or an artwork.
            roles:
              - name: photo
                prompts: [a subject]
                avoid: [an illustration, a painting]
              - name: first reference
                relation: contrast
                prompts: [a texture]
                avoid: [a chart, a page of text]
              - name: second reference
                relation: contrast
                prompts: [an artwork]
                avoid: [a chart, a screenshot]
            guidance: Take the subject from image 1, and a different named trait from each of images 2 and 3.
            examples:
              - Give the vase in image 1 the pattern of image 2 and the lighting of image 3.
              - Show the house in image 1 with the colours of image 2 and the weather of image 3.
            hints:
              - One item for each borrowed trait.
              - One item for nothing else being borrowed.
            rubric:
              task correctness: Each trait comes from the image that was named for it.
              edit execution: Each requested change is made, fully and in the right place.
              preservation: Nothing else is added, lost or moved.
              visual quality: No seams, distortion or loss of sharpness.
            images: 3
            protocol: atomic
          - id: same-subject
            name: A subject from two views
            quota: 150
            suitable: One of several photos of the same subject.
            roles:
              - name: first view
                prompts: [a subject, a person, a building]
                avoid: [an illustration, a painting]
              - name: second view
                relation: same
                prompts: [a subject, a person, a building]
                avoid: [an illustration, a painting]
            guidance: Ask for a new scene that needs what both views show.
            examples:
              - Show the toy in image 1 and image 2 from behind, on a beach.
              - Put the dog seen in image 1 and image 2 in a rowing boat.
            hints:
              - One item for a detail from each view.
              - One item for there being just one subject.
            rubric:
              task correctness: One subject appears, true to both views.
              edit execution: Each requested change is made, fully and in the right place.
              preservation: Nothing else is added, lost or moved.
              visual quality: No seams, distortion or loss of sharpness.
            images: 2
            protocol: atomic
          - id: apply-graphic
            edit: local
            name: Apply a graphic
            quota: 150
            suitable: An object with a plain surface, or a logo or drawing.
            roles:
              - name: photo
                prompts: [a mug, a shirt, a bag, a bottle, a box, a laptop, a lorry]
                avoid: [an illustration, a painting]
              - name: graphic
                relation: contrast
                prompts: [a graphic, a line drawing]
                avoid: [a chart, a page of text]
            guidance: Print the graphic of image 2 on a named surface in image 1, at a stated size.
            examples:
              - Print the drawing in image 2 across the tote bag in image 1.
              - Paint the logo from image 2 small on the van's door in image 1.
            hints:
              - One item for the graphic being exact.
              - One item for it following the surface.
            rubric:
              task correctness: The graphic is reproduced exactly, on the named surface.
              edit execution: Each requested change is made, fully and in the right place.
              preservation: Nothing else is added, lost or moved.
              visual quality: No seams, distortion or loss of sharpness.
            images: 2
            protocol: atomic
