struct Load { vec2 shift; uint picks[4]; mat2 m; }; taskPayloadSharedEXT Load load;
