// What a survey holds, in a row for each field. Black is 0 and white is 1.

#define CELLS (SIDE * SIDE)

typedef struct {
    float4 mean; // red, green, blue and luma
    float4 top;  // the same of its brightest pixels; but last, the most white that any pixel holds
} Cell;

typedef struct {
    Cell cells[CELLS];
    int borders[4]; // the cells that they touch, clockwise from the left
} Survey;
