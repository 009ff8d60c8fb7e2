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
      parameters:
        - name: page
          in: query
          description: With any value, a study that is not running answers at once, and is scored meanwhile.
          schema: { type: string }
      responses:
        "200":
          description: "`text` is null until the study has finished and is scored."
          content: { application/json: { schema: { $ref: "#/components/schemas/Report" } } }
        default: *problem
  /v1/failures:
    get:
      summary: The latest 10,000 failures, by cause and worker
      responses:
        "200":
          description: The 50 most frequent of the `causes`. Those that differ only in numbers are one.
          content: { application/json: { schema: { $ref: "#/components/schemas/FailureGroups" } } }
        default: *problem
  /v1/schema:
    get:
      summary: The declarations of settings
      responses:
        "200":
          description: "`population` is empty unless populations can be changed."
          content: { application/json: { schema: { $ref: "#/components/schemas/Declarations" } } }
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
          content: { application/json: { schema: { $ref: "#/components/schemas/Progress" } } }
        default: *problem
  /v1/parameters:
    get:
      summary: Fitness against each parameter of the problem `command`; empty for others
      parameters:
        - { name: offset, in: query, description: Of the first parameter., schema: { type: integer, default: 0 } }
        - { name: state, in: query, description: A failure's fitness is null., schema: { enum: [succeeded, any] } }
      responses:
        "200":
          description: Up to 60 parameters, for the best and an even sample of 600 individuals. From eight trials on, each has an `importance` and a `band`. Trials that were struck out are left out.
          content: { application/json: { schema: { $ref: "#/components/schemas/Parameters" } } }
        default: *problem
  /v1/recommendation:
    get:
      summary: What a study of the problem `command` advises
      responses:
        "200":
          description: "`recommended` is null unless it is noisy, and `front` unless it has several objectives."
          content: { application/json: { schema: { $ref: "#/components/schemas/Recommendation" } } }
        default: *problem
  /v1/trials:
    get:
      summary: The open trials, and those that were told, the latest first. These routes answer 409 without `--by-hand`
      parameters:
        - { name: offset, in: query, schema: { type: integer, default: 0 } }
        - { name: limit, in: query, schema: { type: integer, default: 200, maximum: 1000 } }
      responses:
        "200":
          description: "`metrics` are the keys that a result needs."
          content: { application/json: { schema: { $ref: "#/components/schemas/Trials" } } }
        default: *problem
    post:
      summary: Ask for a trial; with `parameters` it has those, and the others' starts
      requestBody: { content: { application/json: { schema: { properties: { parameters: { type: object } } } } } }
      responses:
        "201":
          description: The trial.
          content: { application/json: { schema: { $ref: "#/components/schemas/Trial" } } }
        default: *problem
  /v1/trials/{id}:
    parameters: [{ name: id, in: path, required: true, schema: { type: integer } }]
    post:
      summary: Tell an open trial's result, as an evaluator would give it or with its numbers as typed texts
      requestBody: &told
        content:
          application/json:
            schema: { oneOf: [{ required: [result] }, { required: [failed], properties: { failed: { const: true } } }] }
      responses:
        "200": &trial
          description: The trial.
          content: { application/json: { schema: { $ref: "#/components/schemas/Trial" } } }
        default: *problem
    put:
      summary: Correct a trial's result, also once the study has ended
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
          description: "`error` says why the router is away."
          content: { application/json: { schema: { $ref: "#/components/schemas/Cluster" } } }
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
          content: { application/json: { schema: { $ref: "#/components/schemas/Page" } } }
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
          content: { application/json: { schema: { $ref: "#/components/schemas/Individual" } } }
        default: *problem
  /v1/individuals/{id}/files:
    get:
      summary: The files that its model can be downloaded as; none if it was not kept
      parameters:
        - *id
        - &stem { name: name, in: query, description: Of the files and of C's functions., schema: { type: string } }
      responses:
        "200":
          description: A format may have several files, such as a source and its header. It has one of the `downloads`.
          content: { application/json: { schema: { $ref: "#/components/schemas/ModelFiles" } } }
        default: *problem
  /v1/individuals/{id}/model:
    get:
      summary: One of its `files`, with the bytes that `brood export` writes under that name
      parameters:
        - *id
        - *stem
        - { name: format, in: query, schema: { type: string, default: onnx } }
        - { name: int8, in: query, description: "The default is true if the study has the setting `int8` and the format can hold that. Calibrating takes seconds.", schema: { type: boolean } }
        - { name: file, in: query, description: "The default is the format's first. `NAME.zip` has them all.", schema: { type: string } }
      responses:
        "200": { description: The file., content: { application/octet-stream: {}, application/zip: {} } }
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
                  - required: [kind, classes, confusions, sample, frames]
                    properties:
                      kind: { const: boxes }
                      classes: { items: { required: [name, threshold, ap50, precision, recall, found, missed, "false"] } }
                      confusions:
                        description: How often a false box of the class `guess` lies on an object of the class `truth`.
                        items: { required: [truth, guess, count] }
                      sample:
                        description: Up to three frames from all over the split, which are the same for every model.
                        items: &frame
                          required: [index, file, aspect, boxes]
                          properties:
                            boxes:
                              description: A box's centre and size are fractions of the frame. A false one may have `lies_on`, a class.
                              items: { required: [class, verdict, x, y, width, height] }
                      frames:
                        required: [total, pictures]
                        properties:
                          pictures: { description: "Those with a mistake, the worst first.", items: *frame }
        default: *problem
  /v1/individuals/{id}/suspect-labels:
    get:
      summary: The boxes of the training and validation splits that its model suggests are labelled wrongly
      description: Each request runs the model for about a second more. Repeat it until `suspects` is a list.
      parameters: [*id]
      responses:
        "200":
          description: Up to 240, the likeliest first.
          content: { application/json: { schema: { $ref: "#/components/schemas/LabelCheck" } } }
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
          description: Its form is the problem's. These are `replay`, `episode`, `graph` and `forecast`.
          content:
            application/json:
              schema:
                oneOf:
                  - { $ref: "#/components/schemas/PolesReplay" }
                  - { $ref: "#/components/schemas/ChaseReplay" }
                  - { $ref: "#/components/schemas/Episode" }
                  - { $ref: "#/components/schemas/Graph" }
                  - { $ref: "#/components/schemas/Forecast" }
        default: *problem
  /v1/examples/{index}:
    get:
      summary: A validation example. Those of the training split have the indices that follow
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
      content: { application/json: { schema: { $ref: "#/components/schemas/Study" } } }
    Population:
      description: The population.
      content: { application/json: { schema: { $ref: "#/components/schemas/PopulationWithHistory" } } }
  schemas:
    Stop:
      additionalProperties: false
      properties:
        minutes: &maybe { type: [number, "null"] }
        evaluations: *maybe
        steps: { type: [number, "null"], description: Only for a study with a simulator. }
        fitness: *maybe
        value: { type: [number, "null"], description: A target in the sign of a user's program. }
    Member:
      type: object
      required: [id, fitness]
      properties: { id: &integer { type: integer }, fitness: &number { type: number } }
    Axes:
      type: object
      description: What a row's `quality` and `cost` are called.
      required: [quality, cost]
      properties: { quality: &text { type: string }, cost: *text }
    Settings:
      description: Of a problem, an algorithm or a population.
      required: [name]
      properties: { name: *text }
      additionalProperties: true
    Role:
      required: [name, axes, best]
      properties:
        name: *text
        axes: &axes { oneOf: [{ $ref: "#/components/schemas/Axes" }, { type: "null" }] }
        best: &best { oneOf: [{ $ref: "#/components/schemas/Member" }, { type: "null" }] }
    Study:
      required:
        [name, version, state, phase, reason, runs_elsewhere, problem, algorithm, seed, data, notes, axes,
         display, roles, evaluations, steps, failed, in_flight, leaders, seconds, seconds_left, stop, best]
      additionalProperties: false
      properties:
        name: *text
        version: *text
        state: { enum: [running, paused, read_only] }
        phase: { enum: [running, waiting, paused, finished, read_only] }
        reason: { type: [string, "null"], description: Why it waits or has finished. }
        runs_elsewhere: { type: boolean, description: It is read-only here while another brood runs it. }
        problem: { $ref: "#/components/schemas/Settings" }
        algorithm: { $ref: "#/components/schemas/Settings" }
        seed: *integer
        data: { type: [string, "null"], description: The name of its folder or file. Studies of earlier versions have none. }
        notes: &texts { type: array, items: *text }
        axes: *axes
        display:
          description: What the problem and the algorithm declare for the dashboard.
          required: [pages, individual_views, populations_view, fitness_split, takes_pictures, takes_videos, minimises, origins]
          properties:
            pages: { type: array, items: *text, description: "Of `parameters`, `mistakes` and `trials`." }
            individual_views: *texts
            populations_view: &maybe_text { type: [string, "null"] }
            fitness_split: { type: [string, "null"], description: Of an individual's `metrics`. }
            takes_pictures: &flag { type: boolean }
            takes_videos: *flag
            minimises: { type: boolean, description: A fitness is the negated value of a user's program. }
            origins:
              type: array
              items:
                required: [name, story, to_parents]
                properties: { name: *text, story: *text, to_parents: *text }
        roles:
          description: Empty unless it is a cascade. `axes` and `best` are the first role's.
          type: array
          items: { $ref: "#/components/schemas/Role" }
        evaluations: *integer
        steps: { type: [integer, "null"], description: Of a simulator. Null if the study has none. }
        failed: *integer
        in_flight: *integer
        leaders:
          description: The networks that train on in rounds, by role and then the fittest first.
          type: array
          items:
            required: [role, samples, points, samples_by_worker, widening, is_rising]
            additionalProperties: false
            properties:
              role: { type: string, description: Empty unless it is a cascade. }
              samples: *integer
              points:
                description: One for each validation, which is an individual.
                type: array
                items:
                  required: [id, samples, fitness, quality, loss]
                  properties:
                    { id: *integer, samples: *integer, fitness: *number, quality: *number, loss: *number }
              samples_by_worker: { type: object, additionalProperties: *integer }
              widening: { type: number, description: How many times its own MACs it has at present. }
              is_rising: *flag
        seconds: *number
        seconds_left: { type: [number, "null"], description: Estimated for a limit on evaluations. }
        stop: { $ref: "#/components/schemas/Stop" }
        best: *best
    Report:
      required: [text, tested, show_command]
      properties:
        text: *maybe_text
        tested:
          description: The best of each role, with its metrics on the test split.
          type: array
          items:
            required: [id, metrics, shortfall]
            properties: { id: *integer, metrics: { type: object, additionalProperties: true }, shortfall: *text }
        show_command: *text
    FailureGroups:
      required: [read, causes, groups]
      properties:
        read: *integer
        causes: *integer
        groups:
          type: array
          items:
            required: [cause, latest, count, workers]
            properties:
              cause: *text
              latest: *integer
              count: *integer
              workers: { type: object, additionalProperties: *integer }
    Setting:
      required: [name, type, default, help]
      properties:
        name: *text
        type: { enum: [integer, real, text, choice, flag, object, names] }
        default: {}
        help: *text
        min: *number
        max: *number
        choices: *texts
    Declarations:
      required: [problem, algorithm, population]
      properties:
        problem: &declared { type: array, items: { $ref: "#/components/schemas/Setting" } }
        algorithm: *declared
        population: *declared
    Row:
      required: [id, evaluation, seconds, population, population_name, origin, role, fitness, quality, cost, kept, parents]
      properties:
        id: { type: integer, description: In the order of breeding. }
        evaluation: { type: integer, description: In the order of results. }
        steps: { type: integer, description: "A simulator's until then, among the `improvements`." }
        seconds: *number
        population: *maybe
        population_name: *maybe_text
        origin: *text
        role: *maybe_text
        fitness: { type: [number, "null"], description: Null if it failed. }
        cause: { type: string, description: Of a failure in a page of individuals. }
        is_struck: { type: boolean, description: "A trial that was struck out has no fitness, but is no failure." }
        quality: *maybe
        cost: *maybe
        kept: *flag
        parents: &integers { type: array, items: *integer }
    Page:
      required: [total, offset, limit, axes, individuals]
      properties:
        total: *integer
        offset: *integer
        limit: *integer
        axes: *axes
        individuals: &rows { type: array, items: { $ref: "#/components/schemas/Row" } }
    Layer:
      required: [name, details, shape, macs, weights]
      properties:
        name: *text
        details: *text
        shape: { type: array, prefixItems: [*integer, *integer, *integer], minItems: 3, maxItems: 3 }
        macs: *integer
        weights: *integer
    Change:
      description: A gene that was added has no `from`, and one that was removed no `to`.
      required: [gene]
      properties: { gene: *text, from: {}, to: {} }
    Individual:
      allOf:
        - $ref: "#/components/schemas/Row"
        - required:
            [genome, axes, is_best, metrics, test, shortfall, curves, error, worker, layers, changes, ancestors, children]
          properties:
            genome: { description: Null if it is large and was never the best. }
            axes: *axes
            is_best: { type: boolean, description: Of its role. }
            metrics: &values { type: object, additionalProperties: true }
            test: { type: [object, "null"], additionalProperties: true, description: Only for the best. }
            shortfall: { type: string, description: "Says where a baseline is as good, or is empty." }
            error: *maybe_text
            worker: { type: [string, "null"], description: On which it failed. }
            curves:
              type: [object, "null"]
              required: [loss, quality]
              properties:
                loss: &numbers { type: array, items: *number }
                quality: &maybes { type: array, items: *maybe }
                samples: { type: array, items: *number, description: "Of each point, where a point is no epoch." }
            layers: { type: array, items: { $ref: "#/components/schemas/Layer" } }
            changes:
              type: array
              items:
                required: [parent, total, genes]
                properties:
                  parent: *integer
                  total: *integer
                  genes: { type: array, items: { $ref: "#/components/schemas/Change" } }
            ancestors: *rows
            children: *rows
    LabelCheck:
      type: object
      required: [checked, total, suspects]
      properties:
        checked: { type: integer }
        total: { type: integer }
        suspects:
          type: [array, "null"]
          items:
            type: object
            required: [index, file, aspect, fault, suspicion, labelled, found]
            properties:
              index: { type: integer }
              file: { type: string }
              aspect: { type: number }
              fault: { type: string, enum: [missing, misplaced, wrong_class, unconfirmed] }
              suspicion: { type: number }
              labelled: &suspect_box
                type: [object, "null"]
                required: [class, x, "y", width, height, score]
                properties:
                  class: { type: integer }
                  x: { type: number }
                  "y": { type: number }
                  width: { type: number }
                  height: { type: number }
                  score: { type: number }
              found: *suspect_box
    ModelFiles:
      required: [files, downloads, memory]
      properties:
        files: &files
          type: array
          items:
            required: [format, format_name, name]
            properties: { format: *text, format_name: *text, name: *text }
        downloads: *files
        memory:
          description: What the model takes as C, in int8 if the study has that setting. The stack is 0 unless the model takes an image.
          type: [object, "null"]
          required: [weight_bytes, scratch_bytes, stack_bytes]
          properties: { weight_bytes: *integer, scratch_bytes: *integer, stack_bytes: *integer }
    Progress:
      required: [improvements, front, sample]
      properties:
        improvements: *rows
        front: *rows
        sample:
          required: [id, evaluation, seconds, fitness, quality, cost]
          properties:
            { id: *integers, evaluation: *integers, steps: *integers, seconds: *numbers, fitness: *numbers, quality: *maybes,
              cost: *maybes }
    Parameter:
      required: [name, log, choices, values]
      properties:
        name: *text
        log: *flag
        choices: &list { type: array, items: {} }
        values: *list
        importance: { type: number, description: Its share of the variance. All are 0 if no effect stands out. }
        band:
          description: The mean fitness of the trials near each value, and the range that holds 95% of them.
          type: array
          items:
            required: [value, mean, low, high]
            properties: { value: {}, mean: *number, low: *number, high: *number }
    Parameters:
      required: [id, fitness, succeeded, failed, parameters, offset, limit, total]
      properties:
        succeeded: { type: integer, description: In the whole study. }
        failed: *integer
        id: *integers
        fitness: *maybes
        parameters: { type: array, items: { $ref: "#/components/schemas/Parameter" } }
        offset: *integer
        limit: *integer
        total: *integer
    Trial:
      required: [id, parameters]
      properties:
        id: *integer
        parameters: *values
        state: { enum: [succeeded, failed, struck], description: An open one has none. }
        metrics: *values
    Trials:
      required: [open, told, offset, limit, total, metrics]
      properties:
        open: &trials { type: array, items: { $ref: "#/components/schemas/Trial" } }
        told: *trials
        offset: *integer
        limit: *integer
        total: { type: integer, description: Of those that were told. }
        metrics: *texts
    Recommendation:
      required: [recommended, objectives, front]
      properties:
        recommended:
          type: [object, "null"]
          required: [parameters, expected, low, high, risk, trials, metric, is_rough]
          properties:
            parameters: *values
            expected: *number
            low: *number
            high: *number
            risk: *number
            trials: { type: integer, description: Of these very parameters. }
            metric: { type: string, description: That `expected` is of. }
            is_rough: { type: boolean, description: The study has fewer than ten trials. }
        objectives: *texts
        front: { type: [array, "null"], items: { $ref: "#/components/schemas/Trial" } }
    Population:
      required: [id, settings, members]
      properties:
        id: *integer
        settings: { $ref: "#/components/schemas/Settings" }
        members: { type: array, items: { $ref: "#/components/schemas/Member" } }
    PopulationWithHistory:
      allOf:
        - $ref: "#/components/schemas/Population"
        - required: [history, has_individuals]
          properties:
            has_individuals: { type: boolean, description: False if its members are only parts of individuals. }
            history:
              type: array
              items:
                required: [seconds, size, minimum, median, maximum]
                properties: { seconds: *number, size: *integer, minimum: *number, median: *number, maximum: *number }
    Cluster:
      required: [type, error, slots, busy, join_command, queues, workers, timeline]
      properties:
        type: *text
        error: *maybe_text
        slots: *integer
        busy: *integer
        join_command: *text
        queues: { $ref: "router.yaml#/components/schemas/Queues" }
        workers:
          type: array
          items:
            allOf:
              - $ref: "router.yaml#/components/schemas/ConnectedWorker"
              - required: [tasks_per_minute]
                properties:
                  tasks_per_minute: *number
                  version_mismatch: { type: string, description: Why it gets none of the study's tasks. }
        timeline:
          type: array
          items:
            required: [seconds, slots, busy]
            properties: { seconds: *number, slots: *number, busy: *number }
    PolesReplay:
      description: Up to 3,000 steps from `from` on, of a run that ends at `last_step`.
      required: [kind, step_seconds, track_end, lengths, fell, from, last_step, frames]
      properties:
        kind: { const: poles }
        step_seconds: *number
        track_end: *number
        lengths: *numbers
        fell: *flag
        from: *integer
        last_step: *integer
        frames:
          description: Position and both angles, each with its velocity; then the last force.
          type: array
          items: { type: array, items: *number, minItems: 7, maxItems: 7 }
    ChaseReplay:
      required: [kind, side, trials]
      properties:
        kind: { const: chase }
        side: *integer
        trials:
          type: array
          items:
            required: [caught, frames]
            properties:
              caught: *flag
              frames:
                description: Each has the cells of the prey and then of the predators.
                type: array
                items: { type: array, items: *integers }
    Episode:
      required: [kind, agents, episode]
      properties:
        kind: { const: episode }
        agents: *integer
        episode:
          description: Null unless the individual was a contender. Each list has a number for every `stride`th step.
          type: [object, "null"]
          required: [seed, return, steps, stride, has_choices, observations, actions, earned]
          properties:
            seed: *integer
            return: *number
            steps: *integer
            stride: *integer
            has_choices: *flag
            observations: { type: array, items: *numbers }
            actions: { type: array, items: *numbers }
            earned: { type: array, items: *number, description: The return before that step. }
    Graph:
      description: What reaches an output. An edge without a `delay` leads to a later node.
      required: [nodes, edges]
      properties:
        nodes:
          type: array
          items:
            required: [id, cell]
            properties: { id: *integer, cell: *text, column: { type: string, description: Of an input or output. } }
        edges:
          type: array
          items:
            required: [from, to, delay, weight]
            properties: { from: *integer, to: *integer, delay: *integer, weight: *number }
    Forecast:
      description: For 200 rows of the validation file `file`, in its units. `rows` count from below the header.
      required: [files, total, rows, outputs]
      properties:
        files: *texts
        total: *integer
        rows: *integers
        outputs:
          type: array
          items:
            required: [column, truth, forecast]
            properties: { column: *text, truth: *maybes, forecast: *maybes }
