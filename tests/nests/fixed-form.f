C Nests in fixed form, with shared ends, and jumps to their labels.
C RUN: %verdicts
C RUN: %compare
      SUBROUTINE SWEEP(N, A, B, C)
      DOUBLE PRECISION A(N,N), B(N,N), C(N,N), ACCUMULATEDPRODUCTOFTWO
C CHECK: :[[@LINE+1]]: pipelined
      DO 10 J = 2, N
      DO 10 I = 2, N
   10 A(I,J) = (A(I-1,J) + A(I,J-1))/2
      DO 40 I = 1, N
      DO 40 J = 1, N
      ACCUMULATEDPRODUCTOFTWO = 0
      DO 30 K = 1, N
   30 ACCUMULATEDPRODUCTOFTWO = ACCUMULATEDPRODUCTOFTWO +
     &  A(I,K)*B(K,J)
   40 C(I,J) = ACCUMULATEDPRODUCTOFTWO/N
      DO 60 I = 1, N
      DO 60 J = 2, N
      IF (C(I,J) - 0.25) 60, 50, 50
   50 C(I,J) = C(I,J-1)/2 + C(I,J)/3
   60 CONTINUE
      END

      SUBROUTINE SKIPS(N, B)
      DOUBLE PRECISION B(N,N)
      DO 20 J = 2, N
      IF (J .EQ. 5) GO TO 20
      DO 20 I = 2, N
      B(I,J) = (B(I-1,J) + B(I,J-1))/2
   20 CONTINUE
      END

      SUBROUTINE STEPS(N, U, V)
      DOUBLE PRECISION U(0:N+1), V(0:N+1), F(0:4000)
      K = 0
   10 DO 20 I = 0, N
   20 F(I) = U(I+1) - U(I)
      DO 30 I = 1, N
   30 U(I) = U(I) + (F(I) - F(I-1))/4
      K = K + 1
      IF (K .LT. 3) GO TO 10
C CHECK: :[[@LINE+1]]: chained
      DO 50 K = 1, 7
      U(0) = U(N)
      U(N+1) = U(1)
      DO 40 I = 1, N
   40 V(I) = (U(I-1) + U(I+1))/2
      DO 50 I = 1, N
   50 U(I) = V(I)
      DO 80 K = 1, 2
      PRINT *, U(1)
      DO 60 I = 1, N
   60 V(I) = (U(I-1) + U(I+1))/2
      IF (K .EQ. 1) GO TO 70
      U(1) = 0
   70 DO 75 I = 1, N
   75 U(I) = V(I)/2
      DO 80 I = 1, N
   80 V(I) = U(I+1)
      END

      PROGRAM FIXED
      DOUBLE PRECISION A(3600,3), S
      S = 0.3
      DO 20 N = 3, 60, 19
      DO 10 J = 1, 3
      DO 10 I = 1, 3600
      S = 3.9*S*(1 - S)
   10 A(I,J) = S
      CALL SKIPS(N, A(1,2))
      CALL SWEEP(N, A(1,1), A(1,2), A(1,3))
      PRINT '(4Z17)', A
      CALL STEPS(N*50, A(1,1), A(1,2))
   20 PRINT '(4Z17)', A
      END
