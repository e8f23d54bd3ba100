/* A tile is 32 pixels square, and has 12 vertices: two quads side by side. */
const int TILES = 10;

vec2 corner_of(int vertex)
{
    const int xs[6] = {0, 1, 0, 0, 1, 1}, ys[6] = {0, 0, 1, 1, 0, 1};
    return vec2(float(vertex % 12 / 6 + xs[vertex % 6]) / 2, ys[vertex % 6]);
}

vec4 position_of(int vertex)
{
    const vec2 corner = corner_of(vertex);
    return vec4(vec2((vertex / 12 + corner.x) / TILES, corner.y) * 2 - 1, 0, 1);
}
