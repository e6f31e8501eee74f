# Modelled on CPI-Bench: its three subsets, their sizes and its rubric protocol. Its task names are not public, so
# the tasks are ours. Each practical task stands for one of its 13 types, and each intelligent task for one of its 8
# domains. Drafting these tasks needs an endpoint under [vlm].
# A task with `families` draws its samples, each with its family's protocol. Delete that key to use your own images.
# `pool` and `roles` say which images fit. If picks are wrong, change them and run `editwright picks redo TASK`.
format: 1
subsets:
  - name: general
    categories:
      - name: Single image
        tasks:
          - id: insert
            edit: add
            name: Insert an object
            quota: 85
            suitable: A scene with free space on a surface or in the air.
            pool:
              prompts: [a scene, a laid table]
              avoid: [an illustration, a painting]
            guidance: Name one absent thing and anchor it to something visible. Choose a place where it must cast
              a shadow or be partly hidden.
            examples:
              - Stand a watering can behind the flowerpot.
              - Hang a paper lantern from the lowest branch.
            hints:
              - Is it at the named place and a plausible size?
              - Does it cast a shadow like its neighbours?
            rubric:
              instruction following: The named object appears once, where it was asked for.
              naturalness: The result looks like one photograph, with no seams, smears or impossible light.
              consistency: Everything that the instruction does not touch keeps its shape, place and fine detail.
            protocol: rubric
          - id: erase
            edit: remove
            name: Erase an object
            quota: 85
            suitable: A photo in which one object covers a textured background.
            pool:
              prompts: [a subject]
              avoid: [an illustration, a painting, a product photo, a close-up of an animal's face]
            guidance: Single out one object, by position if it has lookalikes. Prefer one with a shadow or reflection.
            examples:
              - Erase the second chair from the left.
              - Take the boat off the lake, with its reflection.
            hints:
              - Are its shadow and reflection gone too?
              - Do lines continue through the freed area?
            rubric:
              instruction following: No trace of the object is left, and nothing stands in its place.
              naturalness: The result looks like one photograph, with no seams, smears or impossible light.
              consistency: Everything that the instruction does not touch keeps its shape, place and fine detail.
            protocol: rubric
          - id: substitute
            edit: replace
            name: Substitute an object
            quota: 85
            suitable: A photo with a clearly outlined object that rests on or is held by something.
            pool:
              prompts: [an object]
              avoid: [an illustration, a painting]
            guidance: Ask for a replacement of a different shape, so that its contact with the scene must be rebuilt.
            examples:
              - Swap the mug in her hand for a folded fan.
              - Put a rocking horse where the armchair is.
            hints:
              - Is nothing of the old object left?
              - Is the new one held or supported properly?
            rubric:
              instruction following: The new object takes the old one's place and role.
              naturalness: The result looks like one photograph, with no seams, smears or impossible light.
              consistency: Everything that the instruction does not touch keeps its shape, place and fine detail.
            protocol: rubric
          - id: attribute
            edit: local
            name: Change an attribute
            quota: 85
            suitable: A colour photo with an object that has several parts.
            pool:
              prompts: [a product, a vehicle, furniture, a garment, a musical instrument]
              avoid: [an illustration, a painting, a black and white photo]
            guidance: Change the colour, pattern or finish of one part, and leave the neighbouring parts alone.
            examples:
              - Give only the bicycle's frame a matt olive finish.
              - Make the awning striped in blue and white.
            hints:
              - Did only the named part change?
              - Are its folds and highlights still there?
            rubric:
              instruction following: The named part, and no other, has the new attribute.
              naturalness: The result looks like one photograph, with no seams, smears or impossible light.
              consistency: Everything that the instruction does not touch keeps its shape, place and fine detail.
            protocol: rubric
          - id: count
            name: Change a count
            quota: 85
            suitable: A photo with two to eight similar objects.
            pool:
              prompts: [several pieces of fruit, three glasses, a few bottles, several balls, a group of animals,
                a row of objects]
              avoid: [an illustration, a painting, a crowd]
              needs: [countable]
            guidance: State the number that there should be. It must differ from the present one and be easy to count.
            examples:
              - Leave exactly three eggs in the carton.
              - Add candles until the cake has seven.
            hints:
              - Is the number exact?
              - Are the objects of the same kind as before?
            rubric:
              instruction following: The count is exactly as asked, with no merged or partial objects.
              naturalness: The result looks like one photograph, with no seams, smears or impossible light.
              consistency: Everything that the instruction does not touch keeps its shape, place and fine detail.
            protocol: rubric
          - id: rearrange
            name: Rearrange
            quota: 85
            suitable: A photo with two or more separate, movable objects.
            pool:
              prompts: [a laid table, a cluttered desk, a living room, a kitchen, a still life, objects on a table]
              avoid: [an illustration, a painting]
              needs: [several-objects]
            guidance: Move, turn or exchange objects, and name the final layout from the viewer's side.
            examples:
              - Let the lamp and the clock trade places.
              - Turn the teapot so that its spout points left.
            hints:
              - Is the old place filled in?
              - Is the moved object still the same one?
            rubric:
              instruction following: Every object ends where and how it was asked, and none is doubled.
              naturalness: The result looks like one photograph, with no seams, smears or impossible light.
              consistency: Everything that the instruction does not touch keeps its shape, place and fine detail.
            protocol: rubric
          - id: pose
            edit: person
            name: Change a pose
            quota: 85
            suitable: A photo that shows most of a person's or an animal's body.
            pool:
              prompts: [a full-length person, a person at work, a mammal, a bird]
              avoid: [an illustration, a painting, a close-up of an animal's face]
            guidance: Ask for one new posture or gesture that this body could take in this place.
            examples:
              - Have the man fold his arms.
              - Make the dog lie down with its head on its paws.
            hints:
              - Are all limbs present and jointed properly?
              - Are clothes and markings unchanged?
            rubric:
              compliance: The body takes the described pose and no other.
              subject consistency: Each referenced subject is that very one, down to its marks and proportions.
              realism: Anatomy, materials and scale are believable.
              coherence: All parts share one light and one perspective.
            protocol: rubric
          - id: expression
            edit: person
            name: Change an expression
            quota: 85
            suitable: A portrait with a large, unobstructed face.
            pool:
              prompts: [a portrait]
              avoid: [an illustration, a painting, an animal, several people]
              needs: [face]
            guidance: Name an expression that the face does not have, and its strength. Do not describe who the person
              is.
            examples:
              - Let her look mildly surprised.
              - Turn his grin into a thoughtful frown.
            hints:
              - Do both the eyes and the mouth show it?
              - Is it still the same person?
            rubric:
              compliance: The whole face shows the named expression at the named strength.
              subject consistency: Each referenced subject is that very one, down to its marks and proportions.
              realism: Anatomy, materials and scale are believable.
              coherence: All parts share one light and one perspective.
            protocol: rubric
          - id: backdrop
            name: Change the backdrop
            quota: 85
            suitable: A subject with a complex outline, such as hair, fur or spokes.
            pool:
              prompts: [a person, a mammal, a bird, a plant, a bicycle]
              avoid: [an illustration, a painting, a texture, a crowd]
            guidance: Describe a new setting with its light. The subject must stay as it is.
            examples:
              - Put the cyclist on a misty pine road at dawn.
              - Set the bouquet before a dark plaster wall.
            hints:
              - Are fine edges free of the old background?
              - Does the light on the subject suit the setting?
            rubric:
              instruction following: The whole background is the described one.
              naturalness: The result looks like one photograph, with no seams, smears or impossible light.
              consistency: Everything that the instruction does not touch keeps its shape, place and fine detail.
            protocol: rubric
          - id: relight
            name: Relight
            quota: 85
            suitable: A scene with clear shadows or a visible light source.
            pool:
              prompts: [a room, a street, a building, a portrait]
              avoid: [an illustration, a painting]
            guidance: Give the new light's direction, colour and hardness, or a time of day.
            examples:
              - Light the room from a low sun on the right.
              - Show this square at night, lit only by its lamps.
            hints:
              - Do all shadows agree with the new source?
              - Is the geometry unchanged?
            rubric:
              instruction following: Highlights, shadows and colour all follow the described light.
              naturalness: The result looks like one photograph, with no seams, smears or impossible light.
              consistency: Everything that the instruction does not touch keeps its shape, place and fine detail.
            protocol: rubric
          - id: restyle
            name: Restyle
            quota: 85
            suitable: A photo with a clear subject and some background.
            pool:
              prompts: [a subject, a person, a building]
              avoid: [an illustration, a painting]
            guidance: Name a medium or period and two visible traits of it. Never name a living artist.
            examples:
              - Make this a two-colour risograph print with coarse grain.
              - Redraw it as a mosaic of small glazed tiles.
            hints:
              - Are both traits visible?
              - Can the scene still be recognised?
            rubric:
              style fidelity: The medium is unmistakable and shows the named traits.
              content kept: The same subjects stand in the same places and can be recognised.
              rendering: The style is even across the image, with no patches of the original photo.
            protocol: rubric
          - id: rewrite
            edit: local
            name: Rewrite text
            quota: 85
            suitable: A photo with a sign, label or cover that can be read.
            pool:
              prompts: [a sign with words, a book cover, an advertising poster, a menu, graffiti]
              avoid: [a chart]
              needs: [text]
            guidance: Quote the old words and the new. Let their lengths differ, so that the layout must adapt.
            examples:
              - Change “OPEN” on the door to “BACK AT NOON”.
              - Replace the year on the poster with “1987”.
            hints:
              - Is every character right?
              - Is the other text untouched?
            rubric:
              text compliance: The new words are spelt exactly, and the old ones are gone.
              text quality: Every character is well formed and legible, in a typeface and perspective that suit its
                surface.
              overall quality: The rest of the image is unchanged and free of artefacts.
            protocol: rubric
          - id: viewpoint
            name: Change the viewpoint
            quota: 85
            suitable: An object or building whose shape is clear from one view.
            pool:
              prompts: [a product, a vehicle, furniture, a statue, a building]
              avoid: [an illustration, a painting]
            guidance: Give a direction and a rough angle or distance for the camera.
            examples:
              - Show the kettle from directly above.
              - Move the camera a quarter turn to the left of the house.
            hints:
              - Do the newly seen sides fit the object?
              - Has the background moved with the camera?
            rubric:
              instruction following: The scene is seen from the asked position, not merely warped.
              naturalness: The result looks like one photograph, with no seams, smears or impossible light.
              consistency: Everything that the instruction does not touch keeps its shape, place and fine detail.
            protocol: rubric
          - id: extend
            name: Extend the frame
            quota: 84
            suitable: A photo whose subject or scenery is cut by the frame.
            pool:
              prompts: [a scene, a subject]
              avoid: [an illustration, a painting]
            guidance: Name the sides to extend and by how much, and optionally one thing to reveal.
            examples:
              - Extend the picture to the left by half, showing the end of the pier.
              - Widen the view until the whole tower fits.
            hints:
              - Is the original area unchanged?
              - Do lines and textures cross the old border?
            rubric:
              instruction following: The frame grows as asked, with content that continues the scene.
              naturalness: The result looks like one photograph, with no seams, smears or impossible light.
              consistency: Everything that the instruction does not touch keeps its shape, place and fine detail.
            protocol: rubric
      - name: Several images
        tasks:
          - id: compose
            name: Compose a scene
            quota: 85
            suitable: A scene, or one distinct subject.
            roles:
              - name: scene
                prompts: [a scene]
                avoid: [an illustration, a painting]
              - name: object
                prompts: [an object]
                avoid: [an illustration, a painting, people]
                needs: [isolated]
              - name: second subject
                prompts: [a person, a mammal, a bird]
                avoid: [an illustration, a painting, several people]
            guidance: Ask for the subjects of images 2 and 3 in the scene of image 1, and say how they relate.
            examples:
              - In image 1, let the dog from image 3 sniff the bag from image 2.
              - Arrange the vase from image 2 and the cat from image 3 on the sill in image 1.
            hints:
              - Does each subject appear once?
              - Are their sizes right for the scene?
            rubric:
              compliance: Both subjects are in the scene, related as described.
              subject consistency: Each referenced subject is that very one, down to its marks and proportions.
              realism: Anatomy, materials and scale are believable.
              coherence: All parts share one light and one perspective.
            images: 3
            protocol: rubric
          - id: add-by-reference
            edit: reference
            name: Add by reference
            quota: 85
            suitable: A scene, or one distinct object.
            roles:
              - name: scene
                prompts: [a scene]
                avoid: [an illustration, a painting]
              - name: object
                prompts: [an object]
                avoid: [an illustration, a painting, people]
                needs: [isolated]
            guidance: Say where in image 1 the object of image 2 goes. Do not describe the object's looks.
            examples:
              - Put the lamp from image 2 on the desk in image 1.
              - Park the scooter from image 2 by the gate in image 1.
            hints:
              - Are the object's own details kept?
              - Is its old background left behind?
            rubric:
              compliance: That very object stands at the named place.
              subject consistency: Each referenced subject is that very one, down to its marks and proportions.
              realism: Anatomy, materials and scale are believable.
              coherence: All parts share one light and one perspective.
            images: 2
            protocol: rubric
          - id: remove-by-reference
            edit: remove
            name: Remove by reference
            quota: 85
            suitable: A photo with several objects, or one object of the same kind.
            roles:
              - name: photo
                prompts: [a laid table, a cluttered desk, a living room, a kitchen, a still life, objects on a table]
                avoid: [an illustration, a painting]
                needs: [several-objects]
              - name: object
                prompts: [an object]
                avoid: [an illustration, a painting, people]
                needs: [isolated]
            guidance: Use image 2 only to point out what to remove from image 1, without naming it.
            examples:
              - Remove from image 1 whatever is of the kind shown in image 2.
              - Clear image 1 of the fruit that image 2 shows.
            hints:
              - Are only the matching things gone?
              - Is nothing from image 2 pasted in?
            rubric:
              instruction following: Just the things that match the reference are removed.
              naturalness: The result looks like one photograph, with no seams, smears or impossible light.
              consistency: Everything that the instruction does not touch keeps its shape, place and fine detail.
            images: 2
            protocol: rubric
          - id: change-by-reference
            name: Change by reference
            quota: 85
            suitable: An object, or a close view of a material or pattern.
            roles:
              - name: photo
                prompts: [a product, furniture, a vehicle, a garment]
                avoid: [an illustration, a painting]
              - name: material
                relation: contrast
                prompts: [a texture]
                avoid: [a chart, a page of text]
            guidance: Take one property, such as colour, pattern or material, from image 2 for an object in image
              1.
            examples:
              - Cover the sofa in image 1 with the fabric of image 2.
              - Glaze the jug in image 1 like the tile in image 2.
            hints:
              - Does the pattern follow the object's form?
              - Is the object's shape unchanged?
            rubric:
              instruction following: The object carries that very property, and nothing else of the reference.
              naturalness: The result looks like one photograph, with no seams, smears or impossible light.
              consistency: Everything that the instruction does not touch keeps its shape, place and fine detail.
            images: 2
            protocol: rubric
          - id: replace-by-reference
            edit: reference
            name: Replace by reference
            quota: 85
            suitable: A photo with a main object, or one distinct object.
            roles:
              - name: photo
                prompts: [an object]
                avoid: [an illustration, a painting]
              - name: object
                prompts: [an object]
                avoid: [an illustration, a painting, people]
                needs: [isolated]
            guidance: Name what to replace in image 1; the replacement is the subject of image 2.
            examples:
              - Replace the bottle in image 1 with the one in image 2.
              - Let the chair from image 2 stand in for the stool in image 1.
            hints:
              - Is the old object wholly gone?
              - Does the new one match image 2?
            rubric:
              compliance: The referenced object takes the old one's place and angle.
              subject consistency: Each referenced subject is that very one, down to its marks and proportions.
              realism: Anatomy, materials and scale are believable.
              coherence: All parts share one light and one perspective.
            images: 2
            protocol: rubric
          - id: several-subjects
            name: Bring subjects together
            quota: 85
            suitable: One person or animal, seen clearly.
            roles:
              - name: person
                prompts: [a person]
                avoid: [an illustration, a painting, several people]
                needs: [one-person]
              - name: second subject
                prompts: [a person, a mammal, a bird]
                avoid: [an illustration, a painting, several people]
              - name: third subject
                prompts: [a person, a mammal, a bird]
                avoid: [an illustration, a painting, several people]
            guidance: Describe a new scene in which the subjects of all three images do something together.
            examples:
              - Show the subjects of image 1, image 2 and image 3 sharing a picnic.
              - Line up those in image 1, image 2 and image 3 on a pier, in that order.
            hints:
              - Have no traits moved from one to another?
              - Is each present just once?
            rubric:
              compliance: All subjects take part in the described scene.
              subject consistency: Each referenced subject is that very one, down to its marks and proportions.
              realism: Anatomy, materials and scale are believable.
              coherence: All parts share one light and one perspective.
            images: 3
            protocol: rubric
          - id: viewpoint-by-reference
            name: Viewpoint by reference
            quota: 85
            suitable: An object, or a photo taken from a marked angle.
            roles:
              - name: object
                prompts: [a product, furniture, a vehicle, a statue, fruit, a musical instrument]
                avoid: [an illustration, a painting, people]
              - name: viewpoint reference
                prompts: [a product, a vehicle, a building, an aerial view]
                avoid: [an illustration, a painting]
            guidance: Ask for the subject of image 1 as the camera of image 2 would see it. Do not state the angle.
            examples:
              - Show the car in image 1 from the angle of image 2.
              - Frame the statue in image 1 the way image 2 is framed.
            hints:
              - Do height and direction match image 2?
              - Is none of image 2's content taken?
            rubric:
              compliance: The camera matches the reference.
              subject consistency: Each referenced subject is that very one, down to its marks and proportions.
              realism: Anatomy, materials and scale are believable.
              coherence: All parts share one light and one perspective.
            images: 2
            protocol: rubric
          - id: pose-by-reference
            name: Pose by reference
            quota: 85
            suitable: One person, seen from head to knees or more.
            roles:
              - name: person
                prompts: [a full-length person]
                avoid: [an illustration, a painting, several people]
                needs: [one-person]
              - name: pose reference
                prompts: [a full-length person]
                avoid: [an illustration, a painting, several people]
                needs: [one-person]
            guidance: Ask for the person in image 1 to take the pose of image 2, keeping their clothes and place.
            examples:
              - Give the woman in image 1 the pose in image 2.
              - Let the boy in image 1 copy the gesture in image 2.
            hints:
              - Do arms, legs and head match image 2?
              - Are the clothes still those of image 1?
            rubric:
              compliance: The pose matches the reference, with left and right the same way round.
              subject consistency: Each referenced subject is that very one, down to its marks and proportions.
              realism: Anatomy, materials and scale are believable.
              coherence: All parts share one light and one perspective.
            images: 2
            protocol: rubric
          - id: style-by-reference
            name: Style by reference
            quota: 85
            suitable: A photo, or an artwork with a marked style.
            roles:
              - name: photo
                prompts: [a subject, a scene, a person]
                avoid: [an illustration, a painting]
              - name: style reference
                relation: contrast
                prompts: [an artwork]
                avoid: [a chart, a screenshot]
            guidance: Ask for image 1 in the manner of image 2, without naming the style.
            examples:
              - Repaint image 1 as image 2 is painted.
              - Give image 1 the palette and line of image 2.
            hints:
              - Do palette and strokes match?
              - Have no objects come over from image 2?
            rubric:
              style fidelity: Palette, line and texture are those of the reference.
              content kept: The same subjects stand in the same places and can be recognised.
              rendering: The style is even across the image, with no patches of the original photo.
            images: 2
            protocol: rubric
          - id: wear-by-reference
            name: Wear by reference
            quota: 85
            suitable: A person, or one garment or accessory.
            roles:
              - name: person
                prompts: [a full-length person]
                avoid: [an illustration, a painting, several people]
                needs: [one-person]
              - name: garment
                prompts: [a garment, an accessory, shoes]
                avoid: [an illustration, a painting, a portrait]
            guidance: Have the person in image 1 wear the item in image 2, and say what it replaces.
            examples:
              - Dress the man in image 1 in the jacket from image 2.
              - Let the girl in image 1 wear the hat from image 2.
            hints:
              - Are cut, print and fastenings kept?
              - Does it drape with the pose?
            rubric:
              compliance: The person wears that very item.
              subject consistency: Each referenced subject is that very one, down to its marks and proportions.
              realism: Anatomy, materials and scale are believable.
              coherence: All parts share one light and one perspective.
            images: 2
            protocol: rubric
  - name: practical
    categories:
      - name: Portrait enhancement
        tasks:
          - id: id-photo
            name: ID photo
            quota: 43
            suitable: A head-and-shoulders photo that faces the camera.
            pool:
              prompts: [a portrait]
              avoid: [an illustration, a painting, an animal, several people]
              needs: [face]
            guidance: Give a background colour, framing and dress, as an office would require.
            examples:
              - Make this an ID photo on pale blue, in a white shirt.
              - 'Turn it into a passport photo: plain white, head centred, even light.'
            hints:
              - Is the head upright and centred?
              - Is the background perfectly plain?
            rubric:
              compliance: The photo meets every stated requirement.
              subject consistency: Each referenced subject is that very one, down to its marks and proportions.
              realism: Anatomy, materials and scale are believable.
              coherence: All parts share one light and one perspective.
            protocol: rubric
          - id: retouch
            edit: person
            name: Retouch
            quota: 43
            suitable: A close portrait that shows the skin's texture.
            pool:
              prompts: [a portrait]
              avoid: [an illustration, a painting, an animal, several people]
              needs: [face]
            guidance: Ask for one or two restrained corrections, and say what must remain.
            examples:
              - Soften the shine on the forehead and keep the freckles.
              - Tidy the stray hairs, without smoothing the skin.
            hints:
              - Are pores still visible?
              - Is the face's shape unchanged?
            rubric:
              compliance: The flaws are gone and nothing else was beautified.
              subject consistency: Each referenced subject is that very one, down to its marks and proportions.
              realism: Anatomy, materials and scale are believable.
              coherence: All parts share one light and one perspective.
            protocol: rubric
          - id: hair-and-make-up
            edit: person
            name: Hair and make-up
            quota: 43
            suitable: A portrait that shows the hairline.
            pool:
              prompts: [a portrait]
              avoid: [an illustration, a painting, an animal, a hat]
              needs: [face]
            guidance: Describe a haircut, colour or make-up as a customer would.
            examples:
              - Give her a chin-length bob with a fringe.
              - Add a copper eyeshadow and a matt red lip.
            hints:
              - Is the hairline believable?
              - Are the features unchanged?
            rubric:
              compliance: The look is the described one.
              subject consistency: Each referenced subject is that very one, down to its marks and proportions.
              realism: Anatomy, materials and scale are believable.
              coherence: All parts share one light and one perspective.
            protocol: rubric
      - name: E-commerce advertising
        tasks:
          - id: packshot
            name: Packshot
            quota: 43
            suitable: A product among clutter.
            pool:
              prompts: [a product, a drink]
              avoid: [an illustration, a painting, an object on a white background]
            guidance: Ask for the product alone on a catalogue background, with a stated shadow.
            examples:
              - Show only the blender, on white, with a soft shadow.
              - Cut out the shoe and centre it on light grey.
            hints:
              - Are logo and label unchanged?
              - Are the edges clean?
            rubric:
              instruction following: The product stands alone, presented as asked.
              naturalness: The result looks like one photograph, with no seams, smears or impossible light.
              consistency: Everything that the instruction does not touch keeps its shape, place and fine detail.
            protocol: rubric
          - id: product-scene
            name: Product in a scene
            quota: 43
            suitable: One product, seen whole.
            pool:
              prompts: [a product, a drink]
              avoid: [an illustration, a painting, people]
              needs: [isolated]
            guidance: Describe a setting that sells the product, with two props.
            examples:
              - Stand the flask on a mossy rock beside a map and a compass.
              - Show the soap on a marble basin with a towel and lavender.
            hints:
              - Is the product's design unchanged?
              - Do the props leave it in view?
            rubric:
              compliance: The product is the centre of the described setting.
              subject consistency: Each referenced subject is that very one, down to its marks and proportions.
              realism: Anatomy, materials and scale are believable.
              coherence: All parts share one light and one perspective.
            protocol: rubric
          - id: promotion
            name: Promotional poster
            quota: 43
            suitable: A product with empty space around it.
            pool:
              prompts: [a product, a drink]
              avoid: [an illustration, a painting, people]
              needs: [isolated]
            guidance: Quote a headline and a price or date, and say where each goes.
            examples:
              - Add “Spring Sale” at the top and “€19” in a round badge.
              - Make a banner with “New in store” left of the bag.
            hints:
              - Is the product uncovered?
              - Is there no invented text?
            rubric:
              text compliance: All quoted text appears exactly, where it was asked for.
              text quality: Every character is well formed and legible, in a typeface and perspective that suit its
                surface.
              overall quality: The rest of the image is unchanged and free of artefacts.
            protocol: rubric
          - id: localise
            name: Localise an advertisement
            quota: 43
            suitable: Packaging or an advertisement with readable text.
            pool:
              prompts: [product packaging, a label with text, an advertising poster, a book cover]
              avoid: [a chart]
              needs: [text]
            guidance: Name the target language and which text, such as a brand, must stay.
            examples:
              - Translate the box into German and keep the brand name.
              - Put the slogan into Japanese, in the same layout.
            hints:
              - Is the meaning kept?
              - Is no original wording left?
            rubric:
              text compliance: The translation is right and complete.
              text quality: Every character is well formed and legible, in a typeface and perspective that suit its
                surface.
              overall quality: The rest of the image is unchanged and free of artefacts.
            protocol: rubric
      - name: Residential interiors
        tasks:
          - id: furnish
            name: Place furniture
            quota: 43
            suitable: A room with free floor, or one piece of furniture.
            roles:
              - name: room
                prompts: [a room at home, an office, a lobby]
                avoid: [an illustration, a painting, people, a bathroom]
              - name: piece of furniture
                prompts: [furniture]
                avoid: [an illustration, a painting, people, a room]
                needs: [isolated]
            guidance: Say where in the room of image 1 the piece from image 2 should stand.
            examples:
              - Put the sideboard from image 2 under the window in image 1.
              - Stand the armchair from image 2 in the far corner of image 1.
            hints:
              - Does it stand on the floor, at a real size?
              - Are doors and windows left free?
            rubric:
              compliance: The piece stands where it was asked for, square to the room.
              subject consistency: Each referenced subject is that very one, down to its marks and proportions.
              realism: Anatomy, materials and scale are believable.
              coherence: All parts share one light and one perspective.
            images: 2
            protocol: rubric
          - id: refinish
            name: Refinish surfaces
            quota: 43
            suitable: A room that shows its floor and walls.
            pool:
              prompts: [a room]
              avoid: [an illustration, a painting, a crowd]
            guidance: Name a surface and a new finish, with its colour and laying pattern.
            examples:
              - Lay a pale oak herringbone floor.
              - Tile the wall behind the cooker in glossy green.
            hints:
              - Does the pattern recede in perspective?
              - Is the furniture unchanged?
            rubric:
              instruction following: The whole named surface has the new finish.
              naturalness: The result looks like one photograph, with no seams, smears or impossible light.
              consistency: Everything that the instruction does not touch keeps its shape, place and fine detail.
            protocol: rubric
          - id: restage
            name: Restage a room
            quota: 43
            suitable: A furnished or an empty room.
            pool:
              prompts: [a room at home, an office]
              avoid: [an illustration, a painting, people]
            guidance: Name a use or style for the room. Walls, doors and windows must stay.
            examples:
              - Turn this spare room into a small, bright study.
              - Clear the clutter and stage the lounge for a sale.
            hints:
              - Is the architecture unchanged?
              - Could the room be walked through?
            rubric:
              instruction following: The room serves the stated use or style.
              naturalness: The result looks like one photograph, with no seams, smears or impossible light.
              consistency: Everything that the instruction does not touch keeps its shape, place and fine detail.
            protocol: rubric
      - name: Content creation
        tasks:
          - id: cover
            name: Cover image
            quota: 43
            suitable: A photo with a strong subject and a calm area.
            pool:
              prompts: [a subject, a person, a building]
              avoid: [an illustration, a painting, a picture with text]
            guidance: Ask for a video or magazine cover with a quoted title and a subtitle.
            examples:
              - Make a video cover titled “48 Hours in Porto”.
              - Turn it into a magazine cover called “Harvest”, with the line “Ten soups for autumn”.
            hints:
              - Is the title the largest text?
              - Is the subject left clear?
            rubric:
              text compliance: Title and subtitle are exact and ranked as on a cover.
              text quality: Every character is well formed and legible, in a typeface and perspective that suit its
                surface.
              overall quality: The rest of the image is unchanged and free of artefacts.
            protocol: rubric
          - id: story
            name: Story in panels
            quota: 43
            suitable: One person or animal, seen clearly.
            pool:
              prompts: [a person, a mammal, a bird]
              avoid: [an illustration, a painting, several people]
            guidance: Give the number of panels and one event for each.
            examples:
              - 'Make three panels: the cat sees a box, climbs in, falls asleep.'
              - In four panels, show him planting, watering, waiting and picking a tomato.
            hints:
              - Is the number of panels right?
              - Is the character the same in each?
            rubric:
              compliance: Each panel shows its event, in order.
              subject consistency: Each referenced subject is that very one, down to its marks and proportions.
              realism: Anatomy, materials and scale are believable.
              coherence: All parts share one light and one perspective.
            protocol: rubric
          - id: stickers
            name: Sticker set
            quota: 42
            suitable: One person, animal or mascot.
            pool:
              prompts: [a person, a mammal, a bird, a toy, a cartoon]
              avoid: [several people]
            guidance: Ask for a grid of stickers, and name each one's mood or action.
            examples:
              - 'Make four stickers of the dog: happy, cross, asleep and waving.'
              - Draw six chat stickers of her, each with a white border.
            hints:
              - Do the stickers differ as asked?
              - Do they share one style?
            rubric:
              compliance: The set is complete and each sticker shows its mood.
              subject consistency: Each referenced subject is that very one, down to its marks and proportions.
              realism: Anatomy, materials and scale are believable.
              coherence: All parts share one light and one perspective.
            protocol: rubric
  - name: intelligent
    categories:
      - name: Expert domains
        tasks:
          - id: physical-world
            name: Physics
            quota: 148
            suitable: A scene with something about to fall, melt, float or reflect.
            pool:
              prompts: [a drink, a candle, a ball, ice, a balloon, a lake, a snowy landscape]
              avoid: [an illustration, a painting]
            guidance: State a cause, and leave its effect to be worked out.
            examples:
              - Show the glass after an hour in the sun with the ice in it.
              - Show the scales once the left weight is taken off.
            hints:
              - Is the effect the one that physics gives?
              - Is its size plausible?
            rubric:
              knowledge: The outcome follows from physical law.
              quality: Lines, labels and surfaces are clean and can be read without guessing.
              consistency: Whatever the reasoning does not change stays as it was.
            implicit: true
            rubric_weights: {knowledge: 0.45, quality: 0.3, consistency: 0.25}
            protocol: rubric
          - id: substances
            name: Chemistry and materials
            quota: 148
            suitable: Metal, food, a flame or laboratory glassware.
            pool:
              prompts: [food, fire, a candle, laboratory glassware, rusty metal]
              avoid: [an illustration, a painting]
            guidance: Name a treatment or an exposure, and not its result.
            examples:
              - Show this copper roof after fifty years.
              - Show the cut apple tomorrow.
            hints:
              - Is the colour that of the real product?
              - Are inert parts unchanged?
            rubric:
              knowledge: The material changes as it really would.
              quality: Lines, labels and surfaces are clean and can be read without guessing.
              consistency: Whatever the reasoning does not change stays as it was.
            implicit: true
            rubric_weights: {knowledge: 0.45, quality: 0.3, consistency: 0.25}
            protocol: rubric
          - id: living-things
            name: Life sciences
            quota: 148
            suitable: A plant or an animal whose species can be told.
            pool:
              prompts: [an animal, a plant]
              avoid: [an illustration, a painting]
            guidance: Ask for another stage, season or sex of the same species.
            examples:
              - Show this caterpillar as an adult.
              - Show the tree in its fruiting season.
            hints:
              - Is it the same species?
              - Are the stage's marks present?
            rubric:
              knowledge: The organism is right for its species and stage.
              quality: Lines, labels and surfaces are clean and can be read without guessing.
              consistency: Whatever the reasoning does not change stays as it was.
            implicit: true
            rubric_weights: {knowledge: 0.45, quality: 0.3, consistency: 0.25}
            protocol: rubric
          - id: earth-and-sky
            name: Earth and sky
            quota: 148
            suitable: A landscape, a coast or the night sky.
            pool:
              prompts: [a landscape, the night sky]
              avoid: [an illustration, a painting, people]
            guidance: Change the time, tide or climate, and leave the signs of it unsaid.
            examples:
              - Show this harbour six hours after high tide.
              - Show the moon a week later.
            hints:
              - Do all the signs agree?
              - Are fixed landmarks unchanged?
            rubric:
              knowledge: The scene agrees with geography and astronomy.
              quality: Lines, labels and surfaces are clean and can be read without guessing.
              consistency: Whatever the reasoning does not change stays as it was.
            implicit: true
            rubric_weights: {knowledge: 0.45, quality: 0.3, consistency: 0.25}
            protocol: rubric
          - id: puzzles
            name: Mathematics and logic
            quota: 148
            families: [maze, sudoku, pattern]
            suitable: A puzzle, a game board, a clock or a sum.
            pool:
              prompts: [a puzzle, a clock, an equation]
              avoid: [a crowd]
              screen: {max_white: 1.0, min_side: 200}
            guidance: Ask for the solution or the next step. There must be just one.
            examples:
              - Fill in the missing tile of the pattern.
              - Show the clock 95 minutes later.
            hints:
              - Is the answer the only right one?
              - Are the givens unchanged?
            rubric:
              knowledge: The solution is correct.
              quality: Lines, labels and surfaces are clean and can be read without guessing.
              consistency: Whatever the reasoning does not change stays as it was.
            implicit: true
            rubric_weights: {knowledge: 0.45, quality: 0.3, consistency: 0.25}
            protocol: rubric
          - id: machines
            name: Engineering
            quota: 147
            suitable: A tool, a mechanism or a structure.
            pool:
              prompts: [a mechanism, a bridge, a household appliance, a bicycle]
              avoid: [an illustration, a painting]
            guidance: Name an action on one part, whose effect on the others must be inferred.
            examples:
              - Show the corkscrew with its arms pressed down.
              - Show the drawbridge letting a ship through.
            hints:
              - Have linked parts moved together?
              - Do rigid parts keep their length?
            rubric:
              knowledge: The mechanism moves as it is built to.
              quality: Lines, labels and surfaces are clean and can be read without guessing.
              consistency: Whatever the reasoning does not change stays as it was.
            implicit: true
            rubric_weights: {knowledge: 0.45, quality: 0.3, consistency: 0.25}
            protocol: rubric
          - id: eras
            name: History and culture
            quota: 147
            suitable: A street, a costume, a table or a vehicle.
            pool:
              prompts: [a street, a vehicle, a laid table, a fashion model]
              avoid: [an illustration, a painting]
            guidance: Name a period, a place or a festival, and none of its objects.
            examples:
              - Show this desk as it would be in 1955.
              - Lay this table for the Mid-Autumn Festival.
            hints:
              - Are the typical objects there?
              - Is anything out of its time or place?
            rubric:
              knowledge: Every changed detail fits the named time and place.
              quality: Lines, labels and surfaces are clean and can be read without guessing.
              consistency: Whatever the reasoning does not change stays as it was.
            implicit: true
            rubric_weights: {knowledge: 0.45, quality: 0.3, consistency: 0.25}
            protocol: rubric
          - id: everyday-rules
            name: Rules and conventions
            quota: 147
            suitable: A road, a pitch, a kitchen or a workplace.
            pool:
              prompts: [a road, a city street, a sports field, a kitchen, an office, a factory]
              avoid: [an illustration, a painting]
            guidance: Ask for what a rule or good practice requires, without saying what that is.
            examples:
              - Equip this worker properly for welding.
              - Set the lights so that the pedestrians may cross.
            hints:
              - Is everything required present?
              - Is nothing forbidden shown?
            rubric:
              knowledge: The scene obeys the rule.
              quality: Lines, labels and surfaces are clean and can be read without guessing.
              consistency: Whatever the reasoning does not change stays as it was.
            implicit: true
            rubric_weights: {knowledge: 0.45, quality: 0.3, consistency: 0.25}
            protocol: rubric
