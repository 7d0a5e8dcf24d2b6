C     A search for the largest element that jumps past its update.
C RUN: %verdicts
C RUN: %compare
      PROGRAM SEARCH
      DOUBLE PRECISION X(1000), TOP
      DO 10 I = 1, 1000
   10 X(I) = MOD(I*37, 101) - 60
      TOP = 0
      IAT = 0
C CHECK: :[[@LINE+3]]: parallelized
C CHECK-DAG: 'top' is a reduction
C CHECK-DAG: 'iat' is set together with 'top'
      DO 30 I = 1, 1000
         IF (DABS(X(I)) .LE. TOP) GO TO 30
         IAT = I
         TOP = DABS(X(I))
   30 CONTINUE
      PRINT *, TOP, IAT
C     Here the update also counts how often it ran.
      TOP = 0
      N = 0
C CHECK: :[[@LINE+1]]: sequential
      DO 40 I = 1, 1000
         IF (X(I) .LE. TOP) GO TO 40
         N = N + 1
         TOP = X(I)
   40 CONTINUE
      PRINT *, TOP, N
      END
