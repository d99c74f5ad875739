def solve():
    # Step 1: slope 1, switching on at x = 1.
    w1, b1 = 1.0, -1.0
    # Step 2: the slope must rise from 1 to 3, so unit 2 adds 2.
    w2 = 2.0
    # Step 3: it switches on at x = 2.
    b2 = -4.0
    return [[w1, b1], [w2, b2]]
