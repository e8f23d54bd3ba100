/* The Direct3D 11 renderer's device, for a game that makes objects of its own. */
#pragma once

#include "tests/games/truth/windows/system.h"

#include <d3d11.h>

extern ID3D11Device *device;
extern ID3D11DeviceContext *context;
