# The nine creative tasks of CREval, with its size and its checklist protocol. The wording is ours. Drafting these
# tasks needs an endpoint under [vlm].
# `pool` and `roles` say which images fit. If picks are wrong, change them and run `editwright picks redo TASK`.
format: 1
subsets:
  - name: customization
    categories:
      - name: Customization
        tasks:
          - id: derivative-character
            name: Derivative character
            quota: 97
            suitable: A person, an animal or an object with several distinctive traits.
            pool:
              prompts: [a person, a mammal, a bird, a toy]
              avoid: [several people]
            guidance: Turn the subject into a collectable or a mascot. Give its proportions, material and base, and
              the traits to keep.
            examples:
              - Make the fisherman a vinyl figure with a huge head, on a round wooden base; keep his cap and net.
              - Turn the parrot into an enamel key charm with gold outlines and its own colours.
            hints:
              - Ask about proportions, material and base separately.
              - Weight most the traits that identify the subject.
            rubric:
              IF: The subject has become that kind of figure, with each stated property.
              VC: The traits that make the subject recognisable survive the change.
              VQ: Shapes are whole, and materials and lettering are convincing.
            protocol: checklist
          - id: reimagined-representation
            name: Reimagined representation
            quota: 97
            suitable: A landmark, a portrait or a still life.
            pool:
              prompts: [a historic building, a tower, a statue, a portrait, a still life]
              avoid: [a chart]
            guidance: Carry the picture onto a printed object, and specify its border, lettering and setting.
            examples:
              - Make the bridge an engraved postage stamp with a perforated edge and the value “40”.
              - Turn this into October's page of a desk calendar, on a wooden table.
            hints:
              - Does the object have the marks of its kind?
              - Is the quoted lettering exact?
            rubric:
              IF: The picture lives on the named object, complete with its details.
              VC: The traits that make the subject recognisable survive the change.
              VQ: Shapes are whole, and materials and lettering are convincing.
            protocol: checklist
          - id: surreal-fantasy
            name: Surreal fantasy
            quota: 97
            suitable: A subject with a clear silhouette.
            pool:
              prompts: [a subject, a person]
              avoid: [an illustration, a painting, a texture, a crowd]
            guidance: Merge the subject with something impossible, and say which part becomes what.
            examples:
              - Give the stag antlers of coral, with small fish swimming among them.
              - Let the tram become a caterpillar whose windows still glow.
            hints:
              - Is each stated merger there?
              - Can the original still be made out?
            rubric:
              IF: The impossible parts are as described and form one being.
              VC: The traits that make the subject recognisable survive the change.
              VQ: Shapes are whole, and materials and lettering are convincing.
            protocol: checklist
  - name: contextualization
    categories:
      - name: Contextualization
        tasks:
          - id: containerized-scenario
            name: Containerized scenario
            quota: 97
            suitable: A building, a landscape or a figure.
            pool:
              prompts: [a building, a landscape, a statue, a full-length person]
              avoid: [an illustration, a painting]
            guidance: Put a miniature of the scene in a container, and describe the container, the light and what
              it stands on.
            examples:
              - Build this village inside a corked bottle on a windowsill, lit from within.
              - Fit the street into an open pocket watch on velvet.
            hints:
              - Is the scene wholly inside?
              - Do glass and scale behave properly?
            rubric:
              IF: The scene is a miniature inside the described container.
              VC: The traits that make the subject recognisable survive the change.
              VQ: Shapes are whole, and materials and lettering are convincing.
            protocol: checklist
          - id: commercial-design
            name: Commercial design
            quota: 97
            suitable: A subject that could front a brand.
            pool:
              prompts: [a mammal, a bird, a product, food, a historic building]
              avoid: [an illustration, a painting]
            guidance: Ask for packaging or merchandise, with a quoted name, a palette and a layout.
            examples:
              - Design a tea tin with this fox, the name “Ember” and an orange and cream palette.
              - Make a boxed toy of the diver, with three accessories beside him.
            hints:
              - Is the name spelt exactly?
              - Does the artwork follow the product's surface?
            rubric:
              IF: The result is that product, with every stated design element.
              VC: The traits that make the subject recognisable survive the change.
              VQ: Shapes are whole, and materials and lettering are convincing.
            protocol: checklist
          - id: informational-narrative
            name: Information and narrative
            quota: 98
            suitable: A subject with parts, steps or a story.
            pool:
              prompts: [food, a mechanism, a vehicle, an animal, a plant, a historic building]
              avoid: [an illustration, a painting]
            guidance: Ask for a labelled diagram, a poster or a comic, and list its parts in order.
            examples:
              - Make an exploded view of the burger with five labelled layers.
              - Tell in three panels how this snail reaches the top of the wall.
            hints:
              - Are the parts all there, and in order?
              - Do labels point at the right things?
            rubric:
              IF: The layout conveys the listed content in order.
              VC: The traits that make the subject recognisable survive the change.
              VQ: Shapes are whole, and materials and lettering are convincing.
            protocol: checklist
  - name: stylization
    categories:
      - name: Stylization
        tasks:
          - id: artistic-style
            name: Artistic style
            quota: 97
            suitable: A scene with a clear composition.
            pool:
              prompts: [a scene, a subject]
              avoid: [an illustration, a painting]
            guidance: Name a tradition, three of its traits, and perhaps the surface that it is on.
            examples:
              - Make this a woodblock print with flat colour, bold outlines and patterned waves.
              - Paint it as a fresco on cracked plaster, in earth colours with gold haloes.
            hints:
              - Ask about each trait separately.
              - Are the main objects kept?
            rubric:
              IF: The whole image shows each named trait of the style.
              VC: The traits that make the subject recognisable survive the change.
              VQ: Shapes are whole, and materials and lettering are convincing.
            protocol: checklist
          - id: identity-and-culture
            name: Identity and culture
            quota: 97
            suitable: A person or an animal, seen from the waist up or more.
            pool:
              prompts: [a full-length person, a person at work, a mammal]
              avoid: [an illustration, a painting, several people, a portrait]
            guidance: Give the subject a role from a named time and place, with dress, prop and setting. Avoid caricature.
            examples:
              - Show her as a Tang dynasty musician with a pipa, in a palace garden.
              - Make the dog a 1920s airmail pilot beside a biplane.
            hints:
              - Do dress, prop and setting fit one period?
              - Are the subject's own features kept?
            rubric:
              IF: The role is complete and true to its period.
              VC: The traits that make the subject recognisable survive the change.
              VQ: Shapes are whole, and materials and lettering are convincing.
            protocol: checklist
          - id: material-transformation
            name: Material transformation
            quota: 97
            suitable: A subject with a simple, solid form.
            pool:
              prompts: [a product, furniture, a vehicle, a statue, fruit, a mammal]
              avoid: [an illustration, a painting, a texture]
            guidance: Rebuild the subject in a craft material, naming the marks of its making and a plain setting.
            examples:
              - Knit the owl in chunky wool, with button eyes, on a shelf.
              - Make the cathedral of gingerbread with piped icing, on a cake stand.
            hints:
              - Are the marks of the craft visible?
              - Is any of the old material left?
            rubric:
              IF: All of the subject is made of the named material.
              VC: The traits that make the subject recognisable survive the change.
              VQ: Shapes are whole, and materials and lettering are convincing.
            protocol: checklist
