openapi: 3.1.0
info:
  title: brood router
  version: "1"
  description: docs/tasks.md has a task's life and the limits. Every GET but /task/get also answers HEAD.
security: [{ bearer: [] }, { basic: [] }, {}]
paths:
  /v1/tasks:
    get:
      summary: The tasks that are kept, oldest first, without payloads and results
      parameters:
        - { name: type, in: query, schema: { type: string } }
        - { name: state, in: query, schema: { enum: [queued, running, done, failed, cancelled] } }
        - { name: after, in: query, description: The last page's `next`., schema: { type: string } }
        - { name: limit, in: query, schema: { type: integer, default: 100, maximum: 1000 } }
      responses:
        "200":
          description: "`next` is null on the last page."
          content:
            application/json:
              schema:
                required: [tasks, next]
                properties: { tasks: { type: array, items: { required: [id, type, state, attempts] } } }
        default: { $ref: "#/components/responses/Problem" }
    post:
      summary: Submit one task, or an array that is taken whole or not at all
      requestBody:
        content:
          application/json:
            schema:
              oneOf:
                - $ref: "#/components/schemas/NewTask"
                - { type: array, maxItems: 10000, items: { $ref: "#/components/schemas/NewTask" } }
      responses:
        "200": { $ref: "#/components/responses/Ids" }
        "201": { $ref: "#/components/responses/Ids" }
        default: &problem { $ref: "#/components/responses/Problem" }
  /v1/tasks/{id}:
    parameters: [{ name: id, in: path, required: true, schema: { type: string } }]
    get:
      summary: A task's state; with Prefer, wait for its end
      parameters: [&prefer { $ref: "#/components/parameters/Prefer" }]
      responses: { "200": { $ref: "#/components/responses/Task" }, default: *problem }
    delete:
      summary: Cancel a task, unless it has ended
      responses: { "200": { $ref: "#/components/responses/Task" }, default: *problem }
  /v1/outcomes:
    post:
      summary: Wait until at least one of some tasks has ended or proves unknown
      parameters: [*prefer]
      requestBody:
        content:
          application/json:
            schema: { required: [ids], properties: { ids: &texts { type: array, items: { type: string } } } }
      responses:
        "200":
          description: Both lists are empty if the time ran out.
          content:
            application/json:
              schema:
                required: [running, unknown, ended]
                properties:
                  running: { type: boolean, description: "If both lists are empty, whether any of the tasks runs." }
                  unknown: *texts
                  ended: { type: array, items: { $ref: "#/components/schemas/Task" } }
        default: *problem
  /v1/leases:
    post:
      summary: Take tasks, waiting for the first
      parameters: [*prefer]
      requestBody:
        content: { application/json: { schema: { $ref: "#/components/schemas/LeaseRequest" } } }
      responses:
        "200":
          description: The list is empty if the time ran out.
          content:
            application/json:
              schema:
                required: [leases]
                properties:
                  leases: { $ref: "#/components/schemas/Leases" }
                  notice: { type: string, description: The worker is set aside or of another version. }
                  version: { type: string, description: The router's. }
        default: *problem
  /v1/reports:
    post:
      summary: End leases, and with `next` take the tasks that already wait
      requestBody:
        content:
          application/json:
            schema:
              required: [reports]
              properties:
                next: { $ref: "#/components/schemas/LeaseRequest" }
                reports:
                  type: array
                  items:
                    required: [lease]
                    anyOf: [{ required: [result] }, { required: [error] }, { required: [hand_back] }]
                    properties:
                      lease: { type: string }
                      result: {}
                      error: { type: string, description: Costs an attempt unless the worker proves broken. }
                      final: { type: boolean, description: The error ends the task. }
                      hand_back: { const: true, description: Costs none. }
                      run: { $ref: "#/components/schemas/Run" }
      responses:
        "200":
          description: The reports are on disk. Those on `lost` leases changed nothing.
          content:
            application/json:
              schema:
                required: [lost, leases]
                properties: { lost: *texts, leases: { $ref: "#/components/schemas/Leases" } }
        default: *problem
  /v1/heartbeats:
    post:
      summary: Keep leases, and keep a busy worker on the list
      requestBody:
        content:
          application/json:
            schema:
              required: [leases]
              properties: { leases: *texts, worker: { $ref: "#/components/schemas/Worker" } }
      responses:
        "200":
          description: Stop work on the `lost` leases.
          content: { application/json: { schema: { required: [lost], properties: { lost: *texts } } } }
        default: *problem
  /v1/blobs/{hash}:
    parameters: [{ name: hash, in: path, required: true, schema: { $ref: "#/components/schemas/Hash" } }]
    put:
      summary: Store bytes under their SHA-256
      requestBody: { content: { application/octet-stream: {} } }
      responses: { "201": { description: The blob is on disk. }, default: *problem }
    delete:
      summary: Remove a blob that no task needs any more, before its retention ends
      responses: { "204": { description: There is no such blob now. }, default: *problem }
    get:
      summary: A blob's bytes
      description: One that proves damaged breaks off, or gets 404, and is missing until it is stored again.
      responses:
        "200": { description: The bytes., content: { application/octet-stream: {} } }
        default: *problem
  /v1/queues:
    get:
      summary: What waits and runs, by type
      responses:
        "200":
          description: Every type that has tasks or workers.
          content:
            application/json:
              schema: { required: [queues], properties: { queues: { $ref: "#/components/schemas/Queues" } } }
        default: *problem
  /v1/workers:
    get:
      summary: Who is connected
      responses:
        "200":
          description: DiTEF's workers have no ids, so those of the same types count as one.
          content:
            application/json:
              schema: { required: [workers], properties: { workers: { $ref: "#/components/schemas/Workers" } } }
        default: *problem
  /metrics:
    get:
      summary: Counts for Prometheus
      responses:
        "200": { description: Its text format., content: { text/plain: {} } }
        default: *problem
  /healthz:
    get:
      summary: Liveness
      security: []
      responses: { "200": { description: It lives., content: { text/plain: {} } } }
  /readyz:
    get:
      summary: Readiness
      security: []
      responses:
        "200": { description: Its store takes writes., content: { text/plain: {} } }
        default: *problem
  /task/run:
    post:
      summary: "DiTEF: run a task that lives only as long as this connection"
      parameters: [{ name: taskType, in: query, required: true, schema: { type: string } }]
      requestBody: &anything { content: { application/json: { schema: {} } } }
      responses:
        "200": { description: The bare result., content: { application/json: { schema: {} } } }
        default: *problem
  /task/get:
    get:
      summary: "DiTEF: take a task"
      parameters:
        - { name: taskType, in: query, required: true, schema: *texts }
        - { name: Prefer, in: header, required: true, schema: { type: string } }
      responses:
        "200":
          description: "`taskId` names the lease."
          content: { application/json: { schema: { required: [taskType, taskId, payload] } } }
        "204": { description: The time ran out. }
        default: *problem
  /task/heartbeat:
    post:
      summary: "DiTEF: keep a task"
      parameters: [&taskId { name: taskId, in: query, required: true, schema: { type: string } }]
      responses: { "200": { description: The lease holds. }, default: *problem }
  /result/set:
    post:
      summary: "DiTEF: give a task's result"
      parameters: [*taskId]
      requestBody: *anything
      responses: { "200": { description: The result counts. }, default: *problem }
components:
  securitySchemes:
    bearer: { type: http, scheme: bearer }
    basic: { type: http, scheme: basic, description: The token is the password. }
  parameters:
    Prefer:
      name: Prefer
      in: header
      description: "`wait=N` waits up to N seconds, and at most an hour."
      schema: { type: string }
  responses:
    Problem:
      description: An error in the form of RFC 9457.
      content:
        application/problem+json:
          schema:
            required: [title, status, detail]
            properties:
              title: { type: string }
              status: { type: integer }
              detail: { type: string }
              field: { type: string, description: The part of the request that is at fault. }
    Ids:
      description: 201 if any task is new, and 200 if every key was known.
      content:
        application/json:
          schema:
            oneOf:
              - &id { type: object, required: [id], properties: { id: { type: string } } }
              - { type: array, items: *id }
    Task:
      description: The task.
      content: { application/json: { schema: { $ref: "#/components/schemas/Task" } } }
  schemas:
    Name: { type: string, minLength: 1, maxLength: 200 }
    Hash: { type: string, pattern: "^[0-9a-f]{64}$" }
    Resources:
      properties:
        cores: { type: integer }
        memory_mb: { type: integer }
        gpu: { type: boolean }
        version: { type: string, description: "Of a task's producer, like 0.5. Only workers of that minor version, or of none, get the task." }
    NewTask:
      type: object
      required: [type, payload]
      properties:
        type: { $ref: "#/components/schemas/Name" }
        payload: {}
        key: { $ref: "#/components/schemas/Name" }
        group: { $ref: "#/components/schemas/Name", description: Groups share the slots evenly. }
        may_fail: { type: boolean, description: Any error is final. }
        max_attempts: { type: integer, minimum: 1, maximum: 1000, default: 3 }
        timeout_s: { type: number, minimum: 0.001 }
        needs: { $ref: "#/components/schemas/Resources" }
        blobs: &hashes { type: array, maxItems: 2000, items: { $ref: "#/components/schemas/Hash" } }
    Task:
      required: [id, type, state, attempts]
      additionalProperties: false
      properties:
        id: { type: string }
        type: { type: string }
        state: { enum: [queued, running, done, failed, cancelled] }
        attempts: { type: integer }
        result: {}
        error: { type: string }
        run: { $ref: "#/components/schemas/Run" }
    Run:
      description: What the worker said of the run that gave a result or an error.
      required: [worker]
      properties:
        worker: { type: string, description: Its name. }
        stderr: { type: string, description: "With a result, the last 1,000 bytes that the evaluator printed there." }
    Worker:
      required: [id, types]
      properties:
        id: { type: string, description: Chosen by the worker. }
        name: { type: string }
        version: { type: string, description: "Of brood, like 0.5.0. Any other text is no version." }
        types: *texts
        unversioned: *texts # The types that it takes from a producer of any version.
        slots: { type: integer, default: 1 }
        has: { $ref: "#/components/schemas/Resources" }
        faults: { $ref: "#/components/schemas/Faults", description: For types that it cannot offer now. }
        yielding: { type: boolean, description: It has given its slots up to the machine's owner. }
    Faults:
      type: array
      items: { required: [types, cause], properties: { types: *texts, cause: { type: string } } }
    LeaseRequest:
      required: [worker]
      properties:
        worker: { $ref: "#/components/schemas/Worker" }
        max_tasks: { type: integer, minimum: 1, maximum: 10000, default: 1 }
    Leases:
      type: array
      items:
        required: [lease, heartbeat_s, type, payload]
        additionalProperties: false
        properties:
          lease: { type: string }
          heartbeat_s: { type: number, description: How often to send a heartbeat. }
          type: { type: string }
          payload: {}
          timeout_s: { type: number }
          blobs: *hashes
    Queues:
      type: array
      items:
        required: [type, queued, running, slots, waiting_because]
        additionalProperties: false
        properties:
          type: { type: string }
          queued: { type: integer }
          running: { type: integer }
          unattended: { type: integer, description: Of those that run, the ones whose worker is silent. }
          slots: { type: integer }
          waiting_because: { type: [string, "null"] }
    ConnectedWorker:
      allOf:
        - $ref: "#/components/schemas/Worker"
        - required: [name, version, has, finished, connected_s, tasks, set_aside]
          properties:
            name: { type: string }
            version: { type: string }
            has: { $ref: "#/components/schemas/Resources" }
            set_aside: { $ref: "#/components/schemas/Faults", description: Its own and those that the router found. }
            finished: { type: integer }
            connected_s: { type: number }
            tasks:
              type: array
              items:
                required: [id, type, running_s]
                properties: { id: { type: string }, type: { type: string }, running_s: { type: number } }
    Workers: { type: array, items: { $ref: "#/components/schemas/ConnectedWorker" } }
