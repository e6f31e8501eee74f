# The 23 tasks of GEditBench v2, with its quotas and its pairwise protocol. The wording is ours. `editwright
# taxonomy mine` can supply real requests for the open set. Drafting these tasks needs an endpoint under [vlm].
# A task with `families` draws its samples, each with its family's protocol. Delete that key to use your own images.
# `pool` and `roles` say which images fit. If picks are wrong, change them and run `editwright picks redo TASK`.
format: 1
subsets:
  - name: local
    categories:
      - name: Subjects
        tasks:
          - id: subject-addition
            edit: add
            name: Subject addition
            quota: 40
            suitable: A scene with room for one more thing.
            pool:
              prompts: [a scene, a laid table]
              avoid: [an illustration, a painting]
            guidance: Add one subject, at a place that is tied to something visible.
            examples:
              - Add a heron at the edge of the pond.
              - Put a violin case under the bench.
            hints:
              - Is the subject new and whole?
              - Is nothing displaced by it?
            rubric:
              instruction following: Prefer the image in which the right subject is at the right place.
              visual quality: Prefer the image with fewer artefacts and more believable light and anatomy.
              visual consistency: Prefer the image that changes less of what it was not asked to change.
            protocol: pairwise
          - id: subject-removal
            edit: remove
            name: Subject removal
            quota: 40
            suitable: A scene with a subject that can be named without doubt.
            pool:
              prompts: [a subject, a person]
              avoid: [an illustration, a painting]
            guidance: Remove one subject and keep those like it.
            examples:
              - Remove the cyclist in yellow.
              - Take the middle jar off the shelf.
            hints:
              - Is just that subject gone?
              - Is the gap filled with background?
            rubric:
              instruction following: Prefer the image with less trace of the subject.
              visual quality: Prefer the image with fewer artefacts and more believable light and anatomy.
              visual consistency: Prefer the image that changes less of what it was not asked to change.
            protocol: pairwise
          - id: subject-replacement
            edit: replace
            name: Subject replacement
            quota: 40
            suitable: A scene with one prominent subject.
            pool:
              prompts: [a subject]
              avoid: [an illustration, a painting]
            guidance: Exchange one subject for another kind of about its size.
            examples:
              - Replace the pigeon with a squirrel.
              - Turn the postbox into a fire hydrant.
            hints:
              - Is the old subject gone?
              - Is the new one in its place?
            rubric:
              instruction following: Prefer the image whose new subject is of the right kind, with no mix of the two.
              visual quality: Prefer the image with fewer artefacts and more believable light and anatomy.
              visual consistency: Prefer the image that changes less of what it was not asked to change.
            protocol: pairwise
          - id: size-adjustment
            edit: size
            name: Size adjustment
            quota: 40
            suitable: An object with others near it for scale.
            pool:
              prompts: [a laid table, a cluttered desk, a living room, a kitchen, a still life, objects on a table]
              avoid: [an illustration, a painting]
              needs: [several-objects]
            guidance: Enlarge or shrink one object by a stated amount, without zooming the picture.
            examples:
              - Make the pumpkin twice as large.
              - Shrink the rucksack to the height of the boot.
            hints:
              - Is the change of about that amount?
              - Does it still rest where it did?
            rubric:
              instruction following: Prefer the image nearer to the stated size, with the object otherwise the same.
              visual quality: Prefer the image with fewer artefacts and more believable light and anatomy.
              visual consistency: Prefer the image that changes less of what it was not asked to change.
            protocol: pairwise
          - id: colour-alteration
            edit: colour
            name: Colour alteration
            quota: 40
            suitable: A colour photo with a well-bounded object.
            pool:
              prompts: [a subject, a garment]
              avoid: [an illustration, a painting, a black and white photo]
            guidance: Give one object a precise colour that it does not have.
            examples:
              - Make the kayak mustard yellow.
              - Dye the scarf deep teal.
            hints:
              - Is the hue right?
              - Has it stayed within the object?
            rubric:
              instruction following: Prefer the truer colour over the whole object.
              visual quality: Prefer the image with fewer artefacts and more believable light and anatomy.
              visual consistency: Prefer the image that changes less of what it was not asked to change.
            protocol: pairwise
          - id: material-modification
            edit: material
            name: Material modification
            quota: 40
            suitable: An object with a clear three-dimensional form.
            pool:
              prompts: [a product, furniture, a vehicle, a statue, fruit, a musical instrument]
              avoid: [an illustration, a painting, people]
            guidance: Name a material that reflects or passes light differently from the present one.
            examples:
              - Make the chair out of clear glass.
              - Turn the apple into brushed steel.
            hints:
              - Does light behave as on that material?
              - Is the form unchanged?
            rubric:
              instruction following: Prefer the more convincing material.
              visual quality: Prefer the image with fewer artefacts and more believable light and anatomy.
              visual consistency: Prefer the image that changes less of what it was not asked to change.
            protocol: pairwise
      - name: People and relations
        tasks:
          - id: portrait-beautification
            edit: person
            name: Portrait beautification
            quota: 62
            suitable: A portrait with a large, sharp face.
            pool:
              prompts: [a portrait]
              avoid: [an illustration, a painting, an animal, several people]
              needs: [face]
            guidance: Ask for a specific cosmetic change, as a client would.
            examples:
              - Even out the skin tone and brighten the eyes a little.
              - Neaten the beard and whiten the teeth.
            hints:
              - Is the person still recognisable?
              - Does the skin keep its texture?
            rubric:
              instruction following: Prefer the image that makes the change without overdoing it.
              visual quality: Prefer the image with fewer artefacts and more believable light and anatomy.
              visual consistency: Prefer the image that changes less of what it was not asked to change.
            protocol: pairwise
          - id: motion-change
            edit: person
            name: Motion change
            quota: 46
            suitable: A person or an animal with visible limbs.
            pool:
              prompts: [a full-length person, a person at work, a mammal, a bird]
              avoid: [an illustration, a painting, a close-up of an animal's face]
            guidance: Name a new action that the body can do where it is.
            examples:
              - Have her wave with her right hand.
              - Make the horse rear up.
            hints:
              - Can the action be recognised?
              - Is the anatomy sound?
            rubric:
              instruction following: Prefer the image that shows the action more clearly.
              visual quality: Prefer the image with fewer artefacts and more believable light and anatomy.
              visual consistency: Prefer the image that changes less of what it was not asked to change.
            protocol: pairwise
          - id: relation-change
            edit: local
            name: Relation change
            quota: 41
            suitable: Two subjects that are apart.
            pool:
              prompts: [two people, two animals, a person with an animal, two objects side by side]
              avoid: [an illustration, a painting, a crowd]
            guidance: State a new spatial relation or an interaction between two visible subjects.
            examples:
              - Put the cat inside the basket.
              - Let the two children hold hands.
            hints:
              - Does the relation hold?
              - Is each subject there once?
            rubric:
              instruction following: Prefer the image in which the stated relation is plain.
              visual quality: Prefer the image with fewer artefacts and more believable light and anatomy.
              visual consistency: Prefer the image that changes less of what it was not asked to change.
            protocol: pairwise
      - name: Text and charts
        tasks:
          - id: text-editing
            edit: local
            name: Text editing
            quota: 87
            suitable: An image with legible text.
            pool:
              prompts: [a picture with text]
              avoid: [an abstract image]
              needs: [text]
              screen: {max_white: 1.0, min_side: 200}
            guidance: Quote exactly what to add, change or delete.
            examples:
              - Change “Bakery” to “Book Shop”.
              - Delete the phone number from the van.
            hints:
              - Is the spelling exact?
              - Does the lettering match its neighbours?
            rubric:
              instruction following: Prefer the image with fewer wrong characters.
              visual quality: Prefer the image with fewer artefacts and more believable light and anatomy.
              visual consistency: Prefer the image that changes less of what it was not asked to change.
            protocol: pairwise
          - id: in-image-translation
            edit: local
            name: In-image translation
            quota: 60
            suitable: A sign, menu or page in one language.
            pool:
              prompts: [a sign with words, a page of text, a poster]
              avoid: [handwriting]
              needs: [text]
              screen: {max_white: 1.0, min_side: 200}
            guidance: Name the target language, and do not give the translation.
            examples:
              - Translate the menu into English.
              - Put the warning sign into Chinese.
            hints:
              - Is all the text translated?
              - Is the layout kept?
            rubric:
              instruction following: Prefer the more accurate and complete translation.
              visual quality: Prefer the image with fewer artefacts and more believable light and anatomy.
              visual consistency: Prefer the image that changes less of what it was not asked to change.
            protocol: pairwise
          - id: chart-editing
            name: Chart editing
            quota: 45
            families: [chart-add-bar, chart-sort, chart-recolour, pie-merge, chart-from-table]
            suitable: A chart with readable values.
            pool:
              prompts: [a chart]
              avoid: [a printed document]
              needs: [text]
              screen: {max_white: 1.0, min_side: 200}
            guidance: Change the chart's type, order or one value, so that the data must be read.
            examples:
              - Turn this bar chart into a pie chart.
              - Sort the bars from highest to lowest.
            hints:
              - Do the marks agree with the numbers?
              - Are labels still with their data?
            rubric:
              instruction following: Prefer the chart that is true to the data.
              visual quality: Prefer the image with fewer artefacts and more believable light and anatomy.
              visual consistency: Prefer the image that changes less of what it was not asked to change.
            protocol: pairwise
  - name: global
    categories:
      - name: Whole image
        tasks:
          - id: background-change
            name: Background change
            quota: 40
            suitable: A subject that stands apart from its background.
            pool:
              prompts: [a subject, a person]
              avoid: [an illustration, a painting, a texture, a crowd]
            guidance: Describe a new place in a few concrete words.
            examples:
              - Move the couple to a rooftop at dusk.
              - Show the car in a salt desert.
            hints:
              - Is all of the old background gone?
              - Is the subject's outline intact?
            rubric:
              instruction following: Prefer the background nearer to the description.
              visual quality: Prefer the image with fewer artefacts and more believable light and anatomy.
              visual consistency: Prefer the image that changes less of what it was not asked to change.
            protocol: pairwise
          - id: style-transfer
            name: Style transfer
            quota: 51
            suitable: A photo with a recognisable subject.
            pool:
              prompts: [a subject, a person, a scene]
              avoid: [an illustration, a painting]
            guidance: Name an art form or a movement, never a living artist.
            examples:
              - Make it a linocut.
              - Redraw this as 16-bit pixel art.
            hints:
              - Is the style plain at a glance?
              - Is the composition kept?
            rubric:
              instruction following: Prefer the image that is more truly of that style.
              visual quality: Prefer the image with fewer artefacts and more believable light and anatomy.
              visual consistency: Prefer the image that changes less of what it was not asked to change.
            protocol: pairwise
          - id: tone-transfer
            name: Tone transfer
            quota: 48
            suitable: A photo with a wide range of light and colour.
            pool:
              prompts: [a scene, a person]
              avoid: [an illustration, a painting, a black and white photo]
            guidance: Ask for a colour grade, a season's mood or a time of day, with no new objects.
            examples:
              - Give it the cold cast of a winter morning.
              - Grade it like faded slide film.
            hints:
              - Does the tone cover the whole image?
              - Is every object unchanged?
            rubric:
              instruction following: Prefer the image with the described tone.
              visual quality: Prefer the image with fewer artefacts and more believable light and anatomy.
              visual consistency: Prefer the image that changes less of what it was not asked to change.
            protocol: pairwise
          - id: enhancement
            name: Enhancement
            quota: 60
            suitable: A photo that is noisy, hazy, soft, faded or badly exposed.
            # Each pick is spoilt, and kept as the target. For photos with faults of their own, delete `derive`, and
            # set `prompts: [a blurry photo, a noisy dark photo, a faded old photo, a hazy photo]` without that `avoid`.
            derive: [blur, noise, dark, haze, jpeg]
            pool:
              prompts: [a landscape, a street, a building, an animal, food]
              avoid: [an illustration, a painting, a blurry photo]
              screen: {min_sharpness: 0, min_highlight: 10}
            guidance: Name the visible fault and ask for its repair.
            examples:
              - Remove the haze.
              - Reduce the noise and lift the shadows.
            hints:
              - Is the fault reduced?
              - Is no detail invented?
            rubric:
              instruction following: Prefer the cleaner image that shows the same things.
              visual quality: Prefer the image with fewer artefacts and more believable light and anatomy.
              visual consistency: Prefer the image that changes less of what it was not asked to change.
            protocol: pairwise
          - id: camera-motion
            name: Camera motion
            quota: 60
            suitable: A scene with both near and far things.
            pool:
              prompts: [a room, a street, a building, a garden, a forest]
              avoid: [an illustration, a painting, an aerial view]
            guidance: Ask for one pan, tilt, orbit or zoom, and its direction.
            examples:
              - Pan to the right, towards the fountain.
              - Pull back to show the whole stall.
            hints:
              - Did the camera move that way?
              - Do near things shift more than far ones?
            rubric:
              instruction following: Prefer the image with the right movement.
              visual quality: Prefer the image with fewer artefacts and more believable light and anatomy.
              visual consistency: Prefer the image that changes less of what it was not asked to change.
            protocol: pairwise
          - id: line-to-image
            name: Line to image
            quota: 40
            suitable: A line drawing or a sketch.
            # Each pick's outlines are the source. For drawings of your own, delete `derive`, and set `pool` to
            # `{prompts: [a line drawing], screen: {max_white: 1.0}}`.
            derive: [line-art]
            pool:
              prompts: [a building, a vehicle, furniture, a product]
              avoid: [an illustration, a painting, people]
              screen: {max_white: 1.0, min_side: 200}
            guidance: Ask for a finished picture, and give its materials or colours.
            examples:
              - Render this sketch as a photo of a brick cottage.
              - Colour the drawing as a glossy red toy.
            hints:
              - Do the edges follow the lines?
              - Are the sketch lines gone?
            rubric:
              instruction following: Prefer the finished image that follows the drawing.
              visual quality: Prefer the image with fewer artefacts and more believable light and anatomy.
              visual consistency: Prefer the image that changes less of what it was not asked to change.
            protocol: pairwise
  - name: reference
    categories:
      - name: From a reference
        tasks:
          - id: character-reference
            name: Character reference
            quota: 40
            suitable: One person or character, seen clearly.
            pool:
              prompts: [a person, a cartoon character]
              avoid: [several people]
            guidance: Put the character into a new scene and action. Do not describe their looks.
            examples:
              - Show this person repairing a bicycle in a yard.
              - Draw this character reading on a night train.
            hints:
              - Is it the same character?
              - Is the scene the described one?
            rubric:
              instruction following: Prefer the image that shows the described scene and action.
              visual quality: Prefer the image with fewer artefacts and more believable light and anatomy.
              visual consistency: Prefer the image that changes less of what it was not asked to change.
            protocol: pairwise
          - id: object-reference
            edit: reference
            name: Object reference
            quota: 40
            suitable: One object with distinctive details.
            pool:
              prompts: [a product, a vehicle, furniture, a musical instrument, a statue]
              avoid: [an illustration, a painting, people]
              needs: [isolated]
            guidance: Show this very object in a new use or place.
            examples:
              - Show this watch on a climber's wrist.
              - Put this teapot in a shop window.
            hints:
              - Are its details kept?
              - Is it at a believable scale?
            rubric:
              instruction following: Prefer the image that uses the object as described.
              visual quality: Prefer the image with fewer artefacts and more believable light and anatomy.
              visual consistency: Prefer the image that changes less of what it was not asked to change.
            protocol: pairwise
          - id: style-reference
            name: Style reference
            quota: 40
            suitable: An artwork with a marked style.
            pool:
              prompts: [an artwork]
              avoid: [a chart, a screenshot]
            guidance: Ask for a new subject in the style of the image.
            examples:
              - Draw a lighthouse in this style.
              - Paint a market street the way this is painted.
            hints:
              - Is the style the same?
              - Is the old subject absent?
            rubric:
              instruction following: Prefer the image with the new subject in the same style.
              visual quality: Prefer the image with fewer artefacts and more believable light and anatomy.
              visual consistency: Prefer the image that changes less of what it was not asked to change.
            protocol: pairwise
  - name: hybrid
    categories:
      - name: Combined
        tasks:
          - id: hybrid
            name: Hybrid
            quota: 100
            suitable: A rich scene with several objects.
            pool:
              prompts: [a living room, a kitchen, an office, a street, a laid table, a cluttered desk, a market stall]
              avoid: [an illustration, a painting]
              needs: [several-objects]
            guidance: Join three to five edits of different kinds that do not depend on one another.
            examples:
              - Remove the bin, paint the door blue and make it snow.
              - Add a kite, shrink the tent and turn it all into a gouache.
            hints:
              - Ask about each edit separately.
              - Has no edit spoilt another?
            rubric:
              instruction following: Prefer the image that completes more of the edits.
              visual quality: Prefer the image with fewer artefacts and more believable light and anatomy.
              visual consistency: Prefer the image that changes less of what it was not asked to change.
            protocol: pairwise
  - name: open
    categories:
      - name: Real requests
        tasks:
          - id: open-set
            name: Open set
            quota: 100
            suitable: Any photo that someone might want changed.
            pool:
              prompts: [a photo]
              avoid: [a chart, a texture]
            guidance: 'Write as a member of the public would: a goal, loosely put, that is none of the standard edits.'
            examples:
              - Make my shop look like it has been here for a century.
              - Can you make this look less like a Monday?
            hints:
              - Would the person who asked be satisfied?
              - Is the photo still theirs?
            rubric:
              instruction following: Prefer the image that better meets the person's evident goal.
              visual quality: Prefer the image with fewer artefacts and more believable light and anatomy.
              visual consistency: Prefer the image that changes less of what it was not asked to change.
            protocol: pairwise
