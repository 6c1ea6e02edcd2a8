shared int tile[8];
int swap(int x) { tile[ID] = x; barrier(); x = tile[ID ^ 3]; barrier(); return x; }
