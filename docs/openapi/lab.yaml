openapi: 3.1.0
info:
  title: brood serve
  version: "1"
  description: >
    Each route `/v1/X` of producer.yaml is here as `/v1/studies/{name}/X`, and for the study of `--study`
    also as `/v1/X`. They answer 503 for a study that has not begun. docs/lab.md has worked examples.
security: [{ bearer: [] }, { basic: [] }]
paths:
  /v1/studies:
    get:
      summary: All studies, by name
      responses:
        "200":
          description: The studies.
          content: { application/json: { schema: { type: array, items: { $ref: "#/components/schemas/ListedStudy" } } } }
        default: &problem { $ref: "router.yaml#/components/responses/Problem" }
    post:
      summary: Start a study
      description: >
        `study` is a study file. Its `data`, `unlabelled` and `trials` start at `--data-root`, or are an upload's `data`.
        Its `from` is a study's name. A name that is taken gets 409.
      requestBody:
        content:
          application/json:
            schema:
              required: [name, study]
              properties:
                name: { type: string, pattern: "^[A-Za-z0-9_-][A-Za-z0-9._-]{0,99}$" }
                study: { type: object }
      responses:
        "201": &study
          description: The study.
          content: { application/json: { schema: { $ref: "#/components/schemas/ListedStudy" } } }
        default: *problem
  /v1/studies/{name}:
    parameters: [&name { name: name, in: path, required: true, schema: { type: string } }]
    get:
      summary: One study's line of the list
      responses: { "200": *study, default: *problem }
    patch:
      summary: Pause, stop, resume or extend it. Without `state`, it runs unless it was paused
      description: A resume at a limit that is reached answers 400, with that limit as the `field`.
      requestBody:
        content:
          application/json:
            schema:
              properties:
                state: { enum: [running, paused, ended] }
                stop: { $ref: "producer.yaml#/components/schemas/Stop" }
      responses: { "200": *study, default: *problem }
    delete:
      summary: Stop it, and remove its folder for good
      responses: { "204": { description: Removed. }, default: *problem }
  /v1/studies/{name}/folder.zip:
    parameters: [*name]
    get:
      summary: Its whole folder, as of one moment
      responses: { "200": { description: The folder., content: { application/zip: {} } }, default: *problem }
  /v1/studies/{name}/individuals/{id}/prediction:
    parameters: [*name, { name: id, in: path, required: true, schema: { type: integer } }]
    post:
      summary: Have a worker run a kept image model on a picture of up to 16 MiB
      description: It answers 503 if no slot comes free in two minutes.
      requestBody: &bytes { content: { application/octet-stream: {} } }
      responses:
        "200":
          description: The columns and rows of `brood predict`, and its drawing in Base64.
          content: { application/json: { schema: { $ref: "#/components/schemas/Prediction" } } }
        default: *problem
  /v1/studies/{name}/proposals:
    parameters: [*name]
    post:
      summary: What `brood label` writes for a video or a folder of frames, as a zip file
      requestBody:
        content:
          application/json:
            schema:
              required: [data]
              properties:
                data: { type: string, description: As in a study file. }
                count: { type: integer, minimum: 1, maximum: 200, default: 40 }
                format: { enum: [cvat, label-studio, yolo, coco], default: cvat }
      responses: { "200": { description: The frames and their model-labelled boxes., content: { application/zip: {} } }, default: *problem }
  /v1/problems:
    get:
      summary: The problems and algorithms, with their declared settings
      responses:
        "200":
          description: Settings are as in the producer's `/v1/schema`.
          content: { application/json: { schema: { $ref: "#/components/schemas/Kinds" } } }
        default: *problem
  /v1/fitting/problems:
    post:
      summary: The problems that can read some data, the likeliest first
      requestBody: { content: { application/json: { schema: { required: [data], properties: { data: { type: string } } } } } }
      responses:
        "200":
          description: Some may need a setting first.
          content: { application/json: { schema: { $ref: "#/components/schemas/FittingProblems" } } }
        default: *problem
  /v1/fitting/algorithms:
    post:
      summary: The algorithms that can search a problem, which is given as in a study file
      requestBody: { content: { application/json: { schema: { required: [problem] } } } }
      responses:
        "200":
          description: With `takes_trials`, the study can be run by hand.
          content: { application/json: { schema: { $ref: "#/components/schemas/FittingAlgorithms" } } }
        default: *problem
  /v1/data:
    get:
      summary: Up to 500 entries of a folder of data; at the top, the uploads come first
      parameters:
        - { name: data, in: query, schema: { type: string } }
        - { name: offset, in: query, schema: { type: integer, default: 0 } }
      responses:
        "200":
          description: An entry's `data` is its name in a study.
          content: { application/json: { schema: { $ref: "#/components/schemas/DataList" } } }
        default: *problem
  /v1/audits:
    post:
      summary: What `brood data` says of some data. With no `problem`, it suggests one
      description: For folders of whole frames without labels it suggests none, and answers 400.
      requestBody: { content: { application/json: { schema: { $ref: "#/components/schemas/AuditRequest" } } } }
      responses:
        "200":
          description: "`contact_sheet` is a PNG file in Base64, or null."
          content: { application/json: { schema: { $ref: "#/components/schemas/Audit" } } }
        default: *problem
  /v1/uploads:
    post:
      summary: Upload a zip or tar file, or one video, CSV or TFRecord file
      parameters: [{ name: file, in: query, description: Its name., schema: { type: string } }]
      requestBody: *bytes
      responses:
        "201":
          description: "`data` is its name in a study."
          content: { application/json: { schema: { $ref: "#/components/schemas/Upload" } } }
        default: *problem
  /v1/uploads/{name}:
    parameters: [*name]
    delete:
      summary: Remove an upload; studies that have begun keep their own copy
      responses: { "204": { description: Removed. }, default: *problem }
  /healthz:
    get:
      summary: Needs no token. It answers 503 while the study of `--study` loads, or if that has failed
      responses: { "200": { description: Well., content: { text/plain: {} } }, default: *problem }
components:
  securitySchemes:
    bearer: { type: http, scheme: bearer }
    basic: { type: http, scheme: basic }
  schemas:
    ListedStudy:
      description: One that has not begun has only its name, state and `stop`, and any failure.
      required: [name, state]
      additionalProperties: false
      properties:
        name: &text { type: string }
        state: { enum: [loading, running, paused, ended, failed] }
        failure: *text
        waits_as: { type: string, description: Why a study that is `running` has nothing evaluated just now. }
        runs_elsewhere: { const: true, description: A brood that is not this server's runs it. }
        problem: *text
        algorithm: *text
        data: { type: string, description: The same for studies of the same files. }
        evaluations: { type: integer }
        seconds: { type: number }
        seconds_left: { type: [number, "null"] }
        stop: { $ref: "producer.yaml#/components/schemas/Stop" }
        best: { oneOf: [{ $ref: "producer.yaml#/components/schemas/Member" }, { type: "null" }] }
    Prediction:
      required: [columns, rows, png]
      properties:
        columns: &texts { type: array, items: *text }
        rows: { type: array, items: *texts }
        png: *text
    Kind:
      required: [name, help, settings]
      properties:
        name: *text
        help: *text
        settings: { type: array, items: { $ref: "producer.yaml#/components/schemas/Setting" } }
        main_setting: { type: [string, "null"], description: Of a problem; a form asks for it first. }
        takes_data: { type: boolean, description: Only a problem has it. }
        takes_unlabelled: { type: boolean, description: Only a problem has it. }
    Kinds:
      required: [problems, algorithms]
      properties:
        problems: &kinds { type: array, items: { $ref: "#/components/schemas/Kind" } }
        algorithms: *kinds
    FittingProblems:
      required: [problems]
      properties: { problems: *texts }
    FittingAlgorithms:
      required: [algorithms, usual, takes_trials]
      properties: { algorithms: *texts, usual: *text, takes_trials: { type: boolean } }
    DataList:
      required: [entries, offset, limit, total, has_root]
      properties:
        entries:
          type: array
          items:
            required: [name, data, is_folder]
            properties: { name: *text, data: *text, is_folder: { type: boolean } }
        offset: { type: integer }
        limit: { type: integer }
        total: { type: integer }
        has_root: { type: boolean }
    AuditRequest:
      required: [data]
      additionalProperties: false
      properties: { data: *text, problem: { description: As in a study file. } }
    Audit:
      required: [problem, text, legend, contact_sheet]
      properties: { problem: *text, text: *text, legend: *text, contact_sheet: { type: [string, "null"] } }
    Upload:
      required: [name, data]
      properties: { name: *text, data: *text }
