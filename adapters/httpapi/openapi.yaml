openapi: 3.0.3
info:
  title: fraudd
  version: "1"
  description: >-
    Scores payments for fraud. An operation's x-role is the role that its key needs: admin has
    them all, and every key has "any". A daemon with no keys asks for none. Every reply has an
    X-Request-Id, which is the request's own if it gave one. In a request, null is the same as
    leaving a field out.
  license: {name: Apache-2.0}
security:
  - key: []
paths:
  /v1/score:
    post:
      operationId: score
      summary: Score rows of ready features, and change no state
      x-role: decide
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/ScoreRequest"}
      responses:
        "200":
          description: One result for features, or a list of them for rows.
          content:
            application/json:
              schema:
                oneOf:
                  - $ref: "#/components/schemas/Result"
                  - $ref: "#/components/schemas/Results"
        "400": {$ref: "#/components/responses/Mistake"}
        "401": {$ref: "#/components/responses/NoKey"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "415": {$ref: "#/components/responses/WrongType"}
        "503": {$ref: "#/components/responses/Fallback"}
        default: {$ref: "#/components/responses/Other"}
  /v1/decisions:
    post:
      operationId: decide
      summary: Decide on a payment, and store it
      description: The same payment again gets the same reply, and counts once.
      x-role: decide
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Payment"}
      responses:
        "200":
          description: The decision, which is stored.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Decision"}
        "400": {$ref: "#/components/responses/Mistake"}
        "401": {$ref: "#/components/responses/NoKey"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "409": {$ref: "#/components/responses/Conflict"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "415": {$ref: "#/components/responses/WrongType"}
        "503": {$ref: "#/components/responses/Fallback"}
        default: {$ref: "#/components/responses/Other"}
    get:
      operationId: listDecisions
      summary: List stored decisions, the latest payment first
      x-role: read
      parameters:
        - {name: account, in: query, schema: {type: string}}
        - {name: decision, in: query, schema: {$ref: "#/components/schemas/Class"}}
        - {name: rule, in: query, schema: {type: string}}
        - {name: label, in: query, schema: {type: string, enum: [legitimate, review, fraudulent, none]}}
        - {name: from, in: query, schema: {type: string}, description: The earliest time of payment.}
        - {name: until, in: query, schema: {type: string}, description: The first time that is left out.}
        - {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 1000, default: 100}}
        - {name: cursor, in: query, schema: {type: string}, description: The next of the page before.}
      responses:
        "200":
          description: A page, without features and models.
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [decisions]
                properties:
                  decisions: {type: array, items: {$ref: "#/components/schemas/Record"}}
                  next: {type: string}
        "400": {$ref: "#/components/responses/Mistake"}
        "401": {$ref: "#/components/responses/NoKey"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/Other"}
  /v1/decisions/{id}:
    get:
      operationId: getDecision
      summary: Get all that is stored of a payment
      x-role: read
      parameters:
        - {name: id, in: path, required: true, schema: {type: string}}
      responses:
        "200":
          description: The record.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Record"}
        "400": {$ref: "#/components/responses/Mistake"}
        "401": {$ref: "#/components/responses/NoKey"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/Other"}
  /v1/reviews:
    get:
      operationId: listReviews
      summary: List the open reviews, the highest expected loss first
      description: A payment is one while fraudd's decision is review, and its latest label is none or review.
      x-role: read
      parameters:
        - {name: account, in: query, schema: {type: string}}
        - {name: merchant, in: query, schema: {type: string}}
        - {name: rule, in: query, schema: {type: string}}
        - {name: min_amount, in: query, schema: {type: number, minimum: 0}, description: "The least amount, without its sign."}
        - {name: from, in: query, schema: {type: string}, description: The earliest time of payment.}
        - {name: until, in: query, schema: {type: string}, description: The first time that is left out.}
        - {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 1000, default: 100}}
        - {name: cursor, in: query, schema: {type: string}, description: The next of the page before.}
      responses:
        "200":
          description: A page, without features and models. A short one may have a next.
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [reviews, open]
                properties:
                  reviews: {type: array, items: {allOf: [{$ref: "#/components/schemas/Record"}, {required: [expected_loss]}]}}
                  open: {type: integer, description: "The count of all open reviews, whatever was asked for."}
                  next: {type: string}
        "400": {$ref: "#/components/responses/Mistake"}
        "401": {$ref: "#/components/responses/NoKey"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/Other"}
  /v1/labels:
    post:
      operationId: label
      summary: Say what payments turned out to be
      x-role: label
      requestBody:
        required: true
        content:
          application/json:
            schema:
              oneOf:
                - $ref: "#/components/schemas/Labelling"
                - $ref: "#/components/schemas/Labellings"
                - type: object
                  additionalProperties: false
                  required: [labels]
                  properties:
                    labels: {$ref: "#/components/schemas/Labellings"}
      responses:
        "200":
          description: All of them are stored.
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [labelled]
                properties:
                  labelled: {type: integer}
        "400": {$ref: "#/components/responses/Mistake"}
        "401": {$ref: "#/components/responses/NoKey"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "415": {$ref: "#/components/responses/WrongType"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/Other"}
  /v1/admin/reload:
    post:
      operationId: reload
      summary: Put the config in force anew
      x-role: admin
      responses:
        "200": {$ref: "#/components/responses/Status"}
        "401": {$ref: "#/components/responses/NoKey"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "422": {$ref: "#/components/responses/BadConfig"}
        default: {$ref: "#/components/responses/Other"}
  /metrics:
    get:
      operationId: metrics
      summary: Get metrics for Prometheus
      x-role: any
      responses:
        "200":
          description: The metrics.
          content:
            text/plain:
              schema: {type: string}
        "401": {$ref: "#/components/responses/NoKey"}
        default: {$ref: "#/components/responses/Other"}
  /openapi.yaml:
    get:
      operationId: openAPI
      summary: Get this document
      x-role: any
      responses:
        "200":
          description: This document.
          content:
            application/yaml:
              schema: {type: object}
        "401": {$ref: "#/components/responses/NoKey"}
        default: {$ref: "#/components/responses/Other"}
  /healthz:
    get:
      operationId: health
      summary: Ask whether the daemon runs
      security: []
      responses:
        "200": {$ref: "#/components/responses/Status"}
        default: {$ref: "#/components/responses/Other"}
  /readyz:
    get:
      operationId: readiness
      summary: Ask whether the store and every scorer work, and the daemon is not stopping
      security: []
      responses:
        "200": {$ref: "#/components/responses/Status"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/Other"}
components:
  securitySchemes:
    key: {type: http, scheme: bearer, description: A secret from fraudd key new.}
  headers:
    RetryAfter: {required: true, description: Seconds to wait., schema: {type: integer}}
  responses:
    Status:
      description: All is well.
      content:
        application/json:
          schema:
            type: object
            additionalProperties: false
            required: [status]
            properties:
              status: {type: string}
    Fallback:
      description: The daemon is overloaded, or its scorer or store failed. Act on the decision, or try again.
      headers:
        Retry-After: {$ref: "#/components/headers/RetryAfter"}
      content:
        application/json:
          schema:
            type: object
            additionalProperties: false
            required: [error, decision]
            properties:
              error: {type: string}
              decision: {type: string, enum: [review, fraudulent], description: The policy's on_failure.}
              degraded: {$ref: "#/components/schemas/Names"}
              stored: {type: boolean, enum: [false]}
    Unavailable:
      description: The daemon cannot answer this now.
      headers:
        Retry-After: {$ref: "#/components/headers/RetryAfter"}
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
    Mistake:
      description: A mistake in the request.
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
    NoKey:
      description: The key is missing or unknown.
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
    Forbidden:
      description: The key lacks the role, or the request comes from another site's web page.
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
    NotFound:
      description: No payment has the id.
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
    Conflict:
      description: Another payment has the id.
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
    TooLarge:
      description: The request is past a limit.
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
    WrongType:
      description: The body is marked as a form or as text.
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
    BadConfig:
      description: The config's problems, one to a line. The old config stays in force.
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
    Other:
      description: Any other error.
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
  schemas:
    Error:
      type: object
      additionalProperties: false
      required: [error]
      properties:
        error: {type: string}
    Class: {type: string, enum: [legitimate, review, fraudulent]}
    Names: {type: array, items: {type: string}}
    Value:
      description: A number, a text, a truth value, or null for missing.
      nullable: true
      anyOf: [{type: number, nullable: true}, {type: string}, {type: boolean}]
    Probabilities:
      description: One for each class.
      type: object
      additionalProperties: {type: number}
    Reasons:
      type: array
      items:
        description: An input with its value and effect, a rule with its condition, or a branch with its value.
        type: object
        additionalProperties: false
        properties:
          input: {type: string}
          value: {$ref: "#/components/schemas/Value"}
          effect: {type: number, description: In log-odds.}
          rule: {type: string}
          when: {type: string}
          branch: {type: string}
    ScoreRequest:
      description: Has either features, or columns and rows.
      type: object
      additionalProperties: false
      properties:
        features: {type: object, additionalProperties: {$ref: "#/components/schemas/Value"}}
        columns: {$ref: "#/components/schemas/Names"}
        rows: {type: array, maxItems: 100000, items: {type: array, items: {$ref: "#/components/schemas/Value"}}}
        scorer: {type: string}
        mode: {type: string, enum: [standard, conservative, strict]}
        explain: {type: boolean}
    Result:
      type: object
      additionalProperties: false
      required: [decision, reasons]
      properties:
        score: {type: number, description: The calibrated probability of fraud.}
        probabilities: {$ref: "#/components/schemas/Probabilities"}
        decision: {type: string, description: "legitimate, review or fraudulent, or a plain classifier's likeliest class."}
        stage: {type: string, description: The scorer that settled the row.}
        rule: {type: string, description: The rule that made the decision.}
        reasons: {$ref: "#/components/schemas/Reasons"}
        degraded: {$ref: "#/components/schemas/Names"}
        missing: {$ref: "#/components/schemas/Names"}
    Results:
      type: object
      additionalProperties: false
      required: [results]
      properties:
        results: {type: array, items: {$ref: "#/components/schemas/Result"}}
    Payment:
      type: object
      additionalProperties: false
      required: [id, account, amount]
      properties:
        id: {type: string, maxLength: 128}
        account: {type: string, maxLength: 1024}
        amount: {type: number, description: A refund is negative.}
        time: {type: string, description: RFC 3339. By default it is now.}
        currency: {type: string, maxLength: 1024}
        merchant: {type: string, maxLength: 1024}
        category: {type: string, maxLength: 1024}
        country: {type: string, maxLength: 1024}
        home_country: {type: string, maxLength: 1024}
        lat: {type: number, minimum: -90, maximum: 90}
        lon: {type: number, minimum: -180, maximum: 180}
        card_present: {type: boolean}
        device: {type: string, maxLength: 1024}
        account_opened: {type: string, description: A date or a time.}
        attributes: {type: object, maxProperties: 100, additionalProperties: {type: string}}
        features: {type: object, maxProperties: 4096, additionalProperties: {type: number}}
        explain: {type: boolean}
    Decision:
      description: A result, with its payment's id and time. It has no score if every stage was lost.
      type: object
      additionalProperties: false
      required: [id, time, decision, reasons]
      properties:
        id: {type: string}
        time: {type: string, format: date-time}
        score: {type: number}
        probabilities: {$ref: "#/components/schemas/Probabilities"}
        decision: {type: string}
        stage: {type: string}
        rule: {type: string}
        reasons: {$ref: "#/components/schemas/Reasons"}
        degraded: {$ref: "#/components/schemas/Names"}
        missing: {$ref: "#/components/schemas/Names"}
        challenger: {type: string, description: "The challenger, if it made the decision."}
    Record:
      description: A decision, with all that is stored beside it. An imported payment has no decision.
      type: object
      additionalProperties: false
      required: [id, time, payment]
      properties:
        id: {type: string}
        time: {type: string, format: date-time}
        score: {type: number}
        probabilities: {$ref: "#/components/schemas/Probabilities"}
        decision: {type: string}
        stage: {type: string}
        rule: {type: string}
        reasons: {$ref: "#/components/schemas/Reasons"}
        degraded: {$ref: "#/components/schemas/Names"}
        missing: {$ref: "#/components/schemas/Names"}
        challenger: {type: string}
        payment: {$ref: "#/components/schemas/Payment"}
        label: {$ref: "#/components/schemas/Class"}
        labels:
          type: array
          items:
            type: object
            additionalProperties: false
            required: [label, time]
            properties:
              label: {$ref: "#/components/schemas/Class"}
              time: {type: string, format: date-time}
              by: {type: string, description: Who the caller said gave it.}
              key: {type: string, description: The name of the API key that it came with.}
        expected_loss: {type: number, description: "Only in a list of reviews: the score, or else 1, times the amount without its sign."}
        shadows:
          type: array
          items:
            type: object
            additionalProperties: false
            required: [name, decision]
            properties:
              name: {type: string}
              decision: {type: string}
              score: {type: number}
              rule: {type: string}
        features: {type: object, additionalProperties: {$ref: "#/components/schemas/Value"}}
        models: {type: object, description: The digest of each scorer's model., additionalProperties: {type: string}}
    Labelling:
      type: object
      additionalProperties: false
      required: [id, label]
      properties:
        id: {type: string}
        label: {$ref: "#/components/schemas/Class"}
        time: {type: string, description: When it counts from. By default it is now.}
        by: {type: string, maxLength: 1024, description: Who gave it.}
    Labellings: {type: array, maxItems: 10000, items: {$ref: "#/components/schemas/Labelling"}}
