# Commands for a small flat, in hassil's syntax. The lists `name` and `area` are filled at run time.
language: en
skip_words: [please, could you, for me]

expansion_rules:
  the: "[the|my]"
  switch: "(switch|turn|put)"
  in_area: "in <the> {area}"

lists:
  level:
    range: {from: 0, to: 100, step: 5}
  degrees:
    range: {from: 10, to: 30, fractions: halves}
  warmth:
    values:
      - {in: "(warm|cosy) [white]", out: 2700}
      - {in: "day[ ]light", out: 6500}
  item:
    wildcard: true

intents:
  HassTurnOn:
    data:
      - sentences: ["<switch> (on;<the> {name})"]
        requires_context: {domain: [light, fan]}
      - sentences: ["(open|raise) <the> {name}"]
        requires_context: {domain: cover}
      - sentences: ["<switch> on <the> light[s] <in_area>", "<switch> (on;<the> {area} light[s])"]
        slots: {domain: light}
      - sentences: ["<switch> (on;<the> light[s]) [in here]"]
        slots: {domain: light}
        requires_context: {area: {slot: true}}
  HassTurnOff:
    data:
      - sentences: ["<switch> (off;<the> {name})"]
        requires_context: {domain: [light, fan]}
      - sentences: ["(close|lower) <the> {name}"]
        requires_context: {domain: cover}
      - sentences: ["<switch> off <the> light[s] <in_area>", "<switch> (off;<the> {area} light[s])"]
        slots: {domain: light}
  HassLightSet:
    data:
      - sentences:
          - "(dim|set) <the> {name} to {level:brightness}[%| percent]"
          - "(make|set) <the> {name} [to] {warmth:temperature}"
        requires_context: {domain: light}
  HassClimateSetTemperature:
    data:
      - sentences: ["(heat|warm) <the> {area} to {degrees:temperature}[°| degrees]"]
  HassShoppingListAddItem:
    data:
      - sentences: ["(we need|remember to buy) {item}", "(put|add) {item} (on|to) <the> shopping list"]
