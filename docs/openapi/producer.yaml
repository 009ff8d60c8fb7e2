openapi: 3.1.0
info:
  title: brood producer
  version: "1"
  description: docs/dashboard.md has worked examples. Under `brood show`, changes answer 409.
security: [{ bearer: [] }, { basic: [] }, {}]
paths:
  /v1/study:
    get:
      summary: What is searched, and how far it has come
      description: All that it counts or names is saved, so the other routes and a download have it.
      parameters:
        - name: page
          in: query
          description: With any value, the producer waits at its end for `/v1/report` to be fetched.
          schema: { type: string }
      responses:
        "200": { $ref: "#/components/responses/Study" }
        default: &problem { $ref: "router.yaml#/components/responses/Problem" }
    patch:
      summary: Pause, resume, or change stop conditions; null removes one
      requestBody:
        content:
          application/json:
            schema:
              properties: { paused: { type: boolean }, stop: { $ref: "#/components/schemas/Stop" } }
      responses: { "200": { $ref: "#/components/responses/Study" }, default: *problem }
  /v1/report:
    get:
      summary: What the terminal prints at the end, with the test split's figures
      responses:
        "200":
          description: "`text` is null until the study has finished and is scored."
          content: { application/json: { schema: { required: [text, show_command] } } }
        default: *problem
  /v1/failures:
    get:
      summary: The latest 10,000 failures, by cause and worker
      responses:
        "200":
          description: The 50 most frequent of the `causes`. Those that differ only in numbers are one.
          content:
            application/json:
              schema:
                required: [read, causes, groups]
                properties: { groups: { type: array, items: { required: [cause, latest, count, workers] } } }
        default: *problem
  /v1/schema:
    get:
      summary: The declarations of settings
      responses:
        "200":
          description: "`population` is empty unless populations can be changed."
          content:
            application/json:
              schema:
                required: [problem, algorithm, population]
                additionalProperties:
                  type: array
                  items:
                    required: [name, type, default, help]
                    properties:
                      type: { enum: [integer, real, text, choice, flag, object, names] }
                      min: { type: number }
                      max: { type: number }
                      choices: { type: array }
        default: *problem
  /v1/progress:
    get:
      summary: The data of the study's charts
      parameters:
        - &role
          name: role
          in: query
          description: One of a cascade's. Where one is needed, the default is the first.
          schema: { type: string }
      responses:
        "200":
          description: Improvements and sample are thinned evenly to 1,500 points.
          content:
            application/json:
              schema:
                required: [improvements, front, sample]
                properties:
                  improvements: &rows { type: array, items: { $ref: "#/components/schemas/Row" } }
                  front: *rows
                  sample:
                    required: [id, evaluation, seconds, fitness, quality, cost]
                    additionalProperties: { type: array, items: &maybe { type: [number, "null"] } }
        default: *problem
  /v1/parameters:
    get:
      summary: Fitness against each parameter of the problem `command`; empty for others
      parameters:
        - { name: offset, in: query, description: Of the first parameter., schema: { type: integer, default: 0 } }
        - { name: state, in: query, description: A failure's fitness is null., schema: { enum: [succeeded, any] } }
      responses:
        "200":
          description: Up to 60 parameters, for the best and an even sample of 600 individuals. From eight trials on, each has an `importance` and a `band`.
          content:
            application/json:
              schema:
                required: [id, fitness, parameters, offset, limit, total]
                properties:
                  parameters: { type: array, items: { required: [name, log, choices, values] } }
        default: *problem
  /v1/recommendation:
    get:
      summary: What a study of the problem `command` advises
      responses:
        "200":
          description: "`recommended` is null unless it is noisy, and `front` unless it has several objectives."
          content:
            application/json:
              schema:
                required: [recommended, objectives, front]
                properties:
                  recommended: { type: [object, "null"], required: [parameters, expected, low, high, risk, trials] }
                  front: { type: [array, "null"], items: { required: [id, parameters, metrics] } }
        default: *problem
  /v1/trials:
    get:
      summary: The open trials and the last 50 that were told. These routes answer 409 without `--by-hand`
      responses:
        "200":
          description: "`metrics` are the keys that a result needs."
          content: { application/json: { schema: { required: [open, told, metrics] } } }
        default: *problem
    post:
      summary: Ask for a trial; with `parameters` it has those, and the others' starts
      requestBody: { content: { application/json: { schema: { properties: { parameters: { type: object } } } } } }
      responses:
        "201":
          description: The trial.
          content: { application/json: { schema: { required: [id, parameters] } } }
        default: *problem
  /v1/trials/{id}:
    parameters: [{ name: id, in: path, required: true, schema: { type: integer } }]
    post:
      summary: Tell an open trial's result, as an evaluator would give it
      requestBody: &told
        content:
          application/json:
            schema: { oneOf: [{ required: [result] }, { required: [failed], properties: { failed: { const: true } } }] }
      responses:
        "200": &trial
          description: The trial.
          content:
            application/json:
              schema:
                required: [id, parameters, state, metrics]
                properties: { state: { enum: [succeeded, failed, struck] } }
        default: *problem
    put:
      summary: Correct a trial's result
      requestBody: *told
      responses: { "200": *trial, default: *problem }
    delete:
      summary: Strike a trial out, open or told
      responses: { "200": *trial, default: *problem }
  /v1/cluster:
    get:
      summary: The router's workers and queues, and the load since the producer started
      responses:
        "200":
          description: Each worker also has `tasks_per_minute`. `error` says why the router is away.
          content:
            application/json:
              schema:
                required: [type, error, slots, busy, join_command, queues, workers, timeline]
                properties:
                  queues: { $ref: "router.yaml#/components/schemas/Queues" }
                  workers: { $ref: "router.yaml#/components/schemas/Workers" }
                  timeline: { type: array, items: { required: [seconds, slots, busy] } }
        default: *problem
  /v1/populations:
    get:
      summary: The populations, of which there are at most 100
      responses:
        "200":
          description: Without their histories.
          content:
            application/json:
              schema:
                required: [populations]
                properties:
                  populations: { type: array, items: { $ref: "#/components/schemas/Population" } }
        default: *problem
    post:
      summary: Add a population; settings that are left out are the algorithm's
      requestBody: &settings { content: { application/json: { schema: { type: object } } } }
      responses: { "201": &population { $ref: "#/components/responses/Population" }, default: *problem }
  /v1/populations/{id}:
    parameters: [&id { name: id, in: path, required: true, schema: { type: integer } }]
    get:
      summary: A population with its history
      responses: { "200": *population, default: *problem }
    patch:
      summary: Change some of its settings
      requestBody: *settings
      responses: { "200": *population, default: *problem }
    delete:
      summary: Remove it; its individuals stay
      responses: { "204": { description: Removed. }, default: *problem }
  /v1/individuals:
    get:
      summary: A page of individuals
      parameters:
        - &sort
          name: sort
          in: query
          schema: { enum: [fitness, id, evaluation, seconds, population, origin, quality, cost] }
        - &order { name: order, in: query, schema: { enum: [desc, asc] } }
        - &state { name: state, in: query, schema: { enum: [any, succeeded, failed, kept] } }
        - &origin { name: origin, in: query, schema: { type: string } }
        - *role
        - &of { name: population, in: query, schema: { type: integer } }
        - &fitness { name: min_fitness, in: query, schema: { type: number } }
        - &cost { name: max_cost, in: query, schema: { type: number } }
        - { name: offset, in: query, schema: { type: integer, default: 0 } }
        - { name: limit, in: query, schema: { type: integer, default: 50, maximum: 1000 } }
      responses:
        "200":
          description: The default of each choice is its first.
          content:
            application/json:
              schema: { required: [total, offset, limit, axes, individuals], properties: { individuals: *rows } }
        default: *problem
  /v1/individuals.csv:
    get:
      summary: All matching individuals
      parameters: [*sort, *order, *state, *origin, *role, *of, *fitness, *cost]
      responses:
        "200":
          description: A text that a spreadsheet would take for a formula starts with an apostrophe.
          content: { text/csv: {} }
        default: *problem
  /v1/individuals/{id}:
    get:
      summary: One individual in full
      parameters: [*id]
      responses:
        "200":
          description: With three generations of ancestors, and its 24 fittest children.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Row"
                required: [genome, axes, is_best, metrics, curves, error, layers, changes, ancestors, children]
                properties:
                  genome: { description: Null if it is large and was never the best. }
                  is_best: { type: boolean, description: Of its role. }
                  test: { type: [object, "null"], description: Only for the best. }
                  shortfall: { type: string, description: "Says where a baseline is as good, or is empty." }
                  error: { type: [string, "null"] }
                  worker: { type: [string, "null"], description: On which it failed. }
                  curves: { type: [object, "null"], required: [loss, quality] }
                  layers: { type: array, items: { required: [name, details, shape, macs, weights] } }
                  changes: { type: array, items: { required: [parent, total, genes] } }
                  ancestors: *rows
                  children: *rows
        default: *problem
  /v1/individuals/{id}/files:
    get:
      summary: The files that its model can be downloaded as; none if it was not kept
      parameters:
        - *id
        - &stem { name: name, in: query, description: Of the files and of C's functions., schema: { type: string } }
      responses:
        "200":
          description: A format may have several files, such as a source and its header.
          content:
            application/json:
              schema:
                required: [files]
                properties: { files: { type: array, items: { required: [format, format_name, name] } } }
        default: *problem
  /v1/individuals/{id}/model:
    get:
      summary: One of its `files`, with the bytes that `brood export` writes under that name
      parameters:
        - *id
        - *stem
        - { name: format, in: query, schema: { type: string, default: onnx } }
        - { name: file, in: query, description: The default is the format's first., schema: { type: string } }
      responses:
        "200": { description: The file., content: { application/octet-stream: {} } }
        default: *problem
  /v1/individuals/{id}/review:
    get:
      summary: What it gets wrong on the validation split, if its model was kept
      parameters:
        - *id
        - { name: limit, in: query, description: For each list of examples., schema: { type: integer, default: 60 } }
      responses:
        "200":
          description: Each list has the most telling first.
          content:
            application/json:
              schema:
                oneOf:
                  - required: [kind, threshold, curve, missed, false_finds]
                    properties:
                      kind: { const: classes }
                      curve: { type: array, items: { required: [recall, precision, threshold] } }
                      missed: &patches
                        required: [total, patches]
                        properties: { patches: { type: array, items: { required: [index, file] } } }
                      false_finds: *patches
                  - required: [kind, width, height, worst, best]
                    properties: { kind: { const: circles }, worst: *patches, best: *patches }
                  - required: [kind, classes, counts, wrong]
                    properties:
                      kind: { const: confusion }
                      counts: { type: array, description: A row for each true class. }
                      wrong: *patches
                  - required: [kind, classes, frames]
                    properties:
                      kind: { const: boxes }
                      classes: { items: { required: [name, threshold, ap50, precision, recall] } }
                      frames:
                        required: [total, pictures]
                        properties:
                          pictures:
                            description: The worst first. A box's centre and size are fractions of the frame.
                            items:
                              required: [index, file, aspect, boxes]
                              properties:
                                boxes: { items: { required: [class, verdict, x, y, width, height] } }
        default: *problem
  /v1/individuals/{id}/view:
    get:
      summary: One of the `individual_views` of the study's `display`
      parameters:
        - *id
        - { name: name, in: query, required: true, schema: { type: string } }
        - { name: file, in: query, description: Which part of the data., schema: { type: integer, default: 0 } }
        - { name: from, in: query, description: Where in that part., schema: { type: integer, default: 0 } }
      responses:
        "200":
          description: Its form is the problem's. The next three routes give the views of their names.
          content: { application/json: { schema: { type: object } } }
        default: *problem
  /v1/individuals/{id}/replay:
    get:
      summary: What it does in the simulation, if the study has this among its `views`
      parameters:
        - *id
        - { name: from, in: query, description: The poles' first step., schema: { type: integer, default: 0 } }
      responses:
        "200":
          description: The poles' frames cover up to 3,000 steps of a run that ends at `last_step`.
          content:
            application/json:
              schema:
                oneOf:
                  - required: [kind, step_seconds, track_end, lengths, fell, from, last_step, frames]
                    properties:
                      kind: { const: poles }
                      frames:
                        description: Position and both angles, each with its velocity; then the last force.
                        items: { type: array, minItems: 7, maxItems: 7 }
                  - required: [kind, side, trials]
                    properties:
                      kind: { const: chase }
                      trials:
                        description: A frame has the cells of the prey and then of the predators.
                        items: { required: [caught, frames] }
        default: *problem
  /v1/individuals/{id}/graph:
    get:
      summary: The nodes and edges that reach an output, if the study has this among its `views`
      parameters: [*id]
      responses:
        "200":
          description: An edge without a `delay` leads to a later node. Inputs and outputs have a `column`.
          content:
            application/json:
              schema:
                required: [nodes, edges]
                properties:
                  nodes: { type: array, items: { required: [id, cell] } }
                  edges: { type: array, items: { required: [from, to, delay, weight] } }
        default: *problem
  /v1/individuals/{id}/forecast:
    get:
      summary: Forecast and truth for 200 rows of a validation file, if the study has this among its `views`
      parameters:
        - *id
        - { name: file, in: query, description: Its place in `files`., schema: { type: integer, default: 0 } }
        - { name: from, in: query, description: Below `total`., schema: { type: integer, default: 0 } }
      responses:
        "200":
          description: In the files' units. `rows` count from the first below the header.
          content:
            application/json:
              schema:
                required: [files, total, rows, outputs]
                properties:
                  outputs: { type: array, items: { required: [column, truth, forecast] } }
        default: *problem
  /v1/examples/{index}:
    get:
      summary: A validation example
      parameters:
        - { name: index, in: path, required: true, schema: { type: integer } }
        - { name: individual, in: query, description: As its review numbers them., schema: { type: integer } }
        - *role
      responses:
        "200": { description: The picture., content: { image/png: {} } }
        default: *problem
components:
  securitySchemes:
    bearer: { type: http, scheme: bearer }
    basic: { type: http, scheme: basic, description: The token is the password. }
  responses:
    Study:
      description: The study.
      content:
        application/json:
          schema:
            required: [name, state, problem, algorithm, evaluations, failed, seconds, stop, best]
            additionalProperties: false
            properties:
              name: { type: string }
              version: { type: string }
              state: { enum: [running, paused, read_only] }
              phase: { enum: [running, waiting, paused, finished, read_only] }
              reason: { type: [string, "null"], description: Why it waits or has finished. }
              problem: { type: object, required: [name] }
              algorithm: { type: object, required: [name] }
              seed: { type: integer }
              notes: { type: array, items: { type: string } }
              axes: { type: [object, "null"], required: [quality, cost] }
              display:
                description: What the problem and the algorithm declare for the dashboard.
                required: [pages, individual_views, populations_view, origins]
                properties:
                  pages: { type: array, items: { enum: [parameters, mistakes, trials] } }
                  individual_views: { type: array, items: { type: string } }
                  populations_view: { type: [string, "null"] }
                  fitness_split: { type: [string, "null"], description: Of an individual's `metrics`. }
                  origins: { type: array, items: { required: [name, story, to_parents] } }
              views:
                description: The `individual_views`, and `mistakes` and `keras` if it has those.
                type: array
                items: { type: string }
              roles:
                description: Empty unless it is a cascade. `axes` and `best` are the first role's.
                type: array
                items: { required: [name, axes, best] }
              evaluations: { type: integer }
              failed: { type: integer }
              in_flight: { type: integer }
              seconds: { type: number }
              seconds_left: { type: [number, "null"], description: Estimated for a limit on evaluations. }
              stop: { $ref: "#/components/schemas/Stop" }
              best: { type: [object, "null"], required: [id, fitness] }
    Population:
      description: The population.
      content:
        application/json:
          schema:
            $ref: "#/components/schemas/Population"
            required: [history, has_individuals]
            properties:
              history: { type: array, items: { required: [seconds, size, minimum, median, maximum] } }
  schemas:
    Stop:
      additionalProperties: false
      properties: { minutes: *maybe, evaluations: *maybe, fitness: *maybe }
    Population:
      required: [id, settings, members]
      properties:
        id: { type: integer }
        settings: { type: object, required: [name] }
        members: { type: array, items: { required: [id, fitness] } }
    Row:
      required: [id, evaluation, seconds, population, origin, fitness, quality, cost, kept, parents]
      properties:
        id: { type: integer, description: In the order of breeding. }
        evaluation: { type: integer, description: In the order of results. }
        seconds: { type: number }
        population: *maybe
        population_name: { type: [string, "null"] }
        origin: { type: string }
        role: { type: [string, "null"] }
        fitness: { type: [number, "null"], description: Null if it failed. }
        cause: { type: string, description: Of a failure in a page of individuals. }
        quality: *maybe
        cost: *maybe
        kept: { type: boolean }
        parents: { type: array, items: { type: integer } }
