# What pictures show, in short phrases. An image fits a prompt that describes it about as well as the best of these.
# A prompt that is one of the headings stands for all that is listed under it, other headings included.

a portrait:
  [a portrait of a man, a portrait of a woman, a portrait of a child, a close-up of a person's face, a selfie,
   a headshot, an official portrait]
a full-length person:
  [a man standing, a woman standing, a person sitting, a person posing, a person walking, a person dancing, an athlete,
   a fashion model, a person playing a sport]
several people: [two people, a group of people, a team playing a sport, a family, a wedding]
a part of the body: [a hand, feet and legs, an eye, a torso, the back of a head]
a person: [a portrait, a full-length person, a person at work, a child playing, a baby]
people: [a person, several people, a crowd, a musician, a silhouette of a person]

a mammal:
  [a dog, a cat, a horse, a cow, a sheep, a pig, a monkey, a bear, a lion, an elephant, a giraffe, a zebra, a deer,
   a fox, a rabbit, a rodent, a wild animal]
a small creature: [an insect, a butterfly, a spider, a snail, a frog, a lizard, a turtle, a crab]
an animal:
  [a mammal, a small creature, a bird, a duck, a fish, a snake, a whale, a sea creature,
   a close-up of an animal's face]
a plant: [a flower, leaves, a tree, a potted plant, a cactus, a mushroom]

food: [a plate of food, fruit, vegetables, bread, a sandwich, a pizza, a dessert, cheese, raw meat]
a drink: [a glass with a drink, a cup of coffee, a cocktail]
a vehicle: [a car, a lorry, a bus, a train, a tractor, a bicycle, a motorcycle, a boat, an aeroplane, a rocket]
furniture: [a chair, a sofa, a table, a cabinet, a lamp, a bench]
a garment: [a shirt, a dress, a jacket, trousers, a skirt, a sweater, clothes on a hanger]
an accessory: [a bag, a hat, sunglasses, jewellery, a wristwatch, a scarf]
a product:
  [a product photo, a bottle, a vase, a mug, kitchenware, a household appliance, a laptop, a phone, a camera,
   headphones, a clock, a toy, a ball, cosmetics, a candle, shoes, an accessory]
a mechanism: [a tool, a machine, an engine, gears, a circuit board, a construction crane, a wind turbine]
an object:
  [a product, food, a drink, furniture, a flower, a potted plant, a book, a musical instrument, a tool, a statue,
   an ornament, a box, a basket, an umbrella, a helmet]
a subject: [an object, an animal, a vehicle]
other things:
  [stationery, a weapon, coins and banknotes, a flag, a door, a window, a staircase, a fence, a bed, a toilet,
   medical equipment, laboratory glassware, a laid table, a market stall, a cluttered desk, shelves of goods]

a room at home: [a living room, a bedroom, a kitchen, a bathroom, a dining room, an empty room]
a room: [a room at home, an office, the inside of a restaurant, a classroom, a large hall, a lobby]
a building: [a house, a modern building, a historic building, a church, ruins, a bridge, a tower]
a street: [a city street, a village street, a town square, a road]
a landscape:
  [a forest, mountains, a field, a meadow of flowers, a desert, a beach, the sea, a lake, a river, a waterfall,
   a snowy landscape]
an outdoor scene: [a landscape, a street, a building, a city skyline, a park, a garden, a harbour, a sports field]
a scene: [a room, an outdoor scene]
the sky: [clouds in the sky, a sunset sky, the night sky, outer space]
other places: [the inside of a shop, a factory, a stage, a swimming pool, a cave, an aerial view, an underwater scene]
light and fire: [fire, fireworks, lights at night, smoke]

a texture: [a surface texture, a repeating pattern, fabric, wood grain, a brick wall, marble, rippling water]
a painting: [an oil painting, a painting of a landscape, a painting of people, an abstract painting, a watercolour]
an artwork: [a painting, a woodblock print, an illustration, a cartoon]
a line drawing: [a pencil sketch, a black outline drawing, a colouring page]
a graphic: [a logo, clip art, a sticker, an emblem]
a page of text: [a printed document, a receipt, a menu, a newspaper, handwriting, a table of numbers]
a poster: [an advertising poster, a book cover, a presentation slide, an infographic]
a sign with words: [a street sign, a shop sign, words on a wall, a label with text, a card with text, large lettering]
a screenshot: [a screenshot of a website, a screenshot of an app, a screenshot of a program's window]
a chart: [a bar chart, a line chart, a pie chart, a scatter plot, a histogram]
a diagram: [a flowchart, a labelled diagram, a technical drawing, a floor plan, a map]
a puzzle: [a maze, a sudoku, a crossword, a chessboard, a board game, a jigsaw puzzle]
other pictures:
  [an abstract image, a 3d render, a video game, graffiti, an equation, sheet music, a medical scan,
   a microscope image, a collage]

a photo:
  [people, a part of the body, a subject, a plant, a garment, a mechanism, other things, a scene, the sky,
   other places]
a picture with text: [a page of text, a poster, a sign with words, a screenshot, a chart, a diagram, graffiti]

# Other words for the same.
a photograph: [a photo]
a colour photo: [a photo]
a face: [a portrait]
a portrait of a person: [a portrait]
a graph: [a chart]
a drawing: [a line drawing, an illustration, a cartoon]
a document: [a page of text]
an interior: [a room]
the inside of a room: [a room]
an object on its own: [an object]
a piece of furniture: [furniture]
a piece of clothing: [a garment]
clothing: [a garment]
