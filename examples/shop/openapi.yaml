openapi: 3.1.0
info:
  title: Shop
  description: Takes orders for tea.
  version: 1.0.0
servers:
  - url: http://127.0.0.1:8000

paths:
  /orders:
    get:
      operationId: listOrders
      summary: List orders
      parameters:
        - name: status
          in: query
          schema: { $ref: "#/components/schemas/Status" }
        - name: limit
          in: query
          schema: { type: integer, minimum: 1, maximum: 100 }
      responses:
        200:
          description: The orders, newest first.
          content:
            application/json:
              schema:
                type: array
                items: { $ref: "#/components/schemas/Order" }
    post:
      operationId: createOrder
      summary: Place an order
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/NewOrder" }
      responses:
        201: &order
          description: The order.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Order" }

  /orders/{id}:
    parameters:
      - name: id
        in: path
        required: true
        schema: { type: integer, minimum: 1 }
    get:
      operationId: getOrder
      summary: Show an order
      responses:
        200: *order
        404: { description: There is no such order. }
    delete:
      operationId: cancelOrder
      summary: Cancel an order
      responses:
        204: { description: The order is cancelled. }
        409: { description: The order has been shipped. }

components:
  schemas:
    Status:
      type: string
      enum: [open, shipped, cancelled]
    Item:
      type: object
      required: [tea, grams]
      additionalProperties: false
      properties:
        tea: { type: string, minLength: 1 }
        grams: { type: integer, minimum: 50 }
    NewOrder:
      type: object
      required: [items]
      additionalProperties: false
      properties:
        items:
          type: array
          minItems: 1
          items: { $ref: "#/components/schemas/Item" }
        note: { type: string, maxLength: 200 }
    Order:
      type: object
      required: [id, status, items]
      properties:
        id: { type: integer }
        status: { $ref: "#/components/schemas/Status" }
        items:
          type: array
          items: { $ref: "#/components/schemas/Item" }
        note: { type: string }
