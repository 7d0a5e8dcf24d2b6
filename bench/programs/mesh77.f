C     Generates a mesh that fits a boundary, by line relaxation of the
C     elliptic grid equations. Reads N, the most sweeps and a tolerance.
      PROGRAM MESH
      IMPLICIT REAL*8 (A-H, O-Z)
      PARAMETER (LD = 2563, MOST = 1000, OMEGA = 0.98D0)
      COMMON /NODES/ X(LD,LD), Y(LD,LD)
      COMMON /WORK/ CX(LD,LD), CY(LD,LD), OFF(LD,LD), DIAG(LD,LD),
     &  PIV(LD,LD)
      DIMENSION BIGX(MOST), BIGY(MOST)
      READ (5,*) N, LAST, TOL
C$OMP PARALLEL DO PRIVATE(S,T)
      DO 10 J = 1, N
        DO 10 I = 1, N
          S = DBLE(I-1)/(N-1)
          T = DBLE(J-1)/(N-1)
          X(I,J) = S + 0.2D0*S*(1-S)*T
          Y(I,J) = T*T*(1 + 0.5D0*S*(1-S)) + 0.3D0*T
   10 CONTINUE

      DO 90 K = 1, LAST
        BIGX(K) = 0
        BIGY(K) = 0
C$OMP PARALLEL DO PRIVATE(XI,YI,XJ,YJ,A,B,C)
        DO 20 J = 2, N-1
          DO 20 I = 2, N-1
            XI = X(I+1,J) - X(I-1,J)
            YI = Y(I+1,J) - Y(I-1,J)
            XJ = X(I,J+1) - X(I,J-1)
            YJ = Y(I,J+1) - Y(I,J-1)
            A = 0.25D0*(XJ*XJ + YJ*YJ)
            B = 0.25D0*(XI*XI + YI*YI)
            C = 0.125D0*(XI*XJ + YI*YJ)
            OFF(I,J) = -B
            DIAG(I,J) = B + B + A*(2/OMEGA)
            CX(I,J) = A*(X(I+1,J) - 2*X(I,J) + X(I-1,J))
     &        + B*(X(I,J+1) - 2*X(I,J) + X(I,J-1))
     &        - C*(X(I+1,J+1) - X(I+1,J-1) - X(I-1,J+1) + X(I-1,J-1))
            CY(I,J) = A*(Y(I+1,J) - 2*Y(I,J) + Y(I-1,J))
     &        + B*(Y(I,J+1) - 2*Y(I,J) + Y(I,J-1))
     &        - C*(Y(I+1,J+1) - Y(I+1,J-1) - Y(I-1,J+1) + Y(I-1,J-1))
   20   CONTINUE
C$OMP PARALLEL DO REDUCTION(MAX:BIGX,BIGY)
        DO 30 J = 2, N-1
          DO 30 I = 2, N-1
            BIGX(K) = MAX(BIGX(K), ABS(CX(I,J)))
            BIGY(K) = MAX(BIGY(K), ABS(CY(I,J)))
   30   CONTINUE

C       One tridiagonal system for each I.
C$OMP PARALLEL PRIVATE(R)
C$OMP DO SCHEDULE(STATIC)
        DO 40 I = 2, N-1
          PIV(I,2) = 1/DIAG(I,2)
   40   CONTINUE
C$OMP END DO NOWAIT
        DO 51 J = 3, N-1
C$OMP DO SCHEDULE(STATIC)
          DO 50 I = 2, N-1
            R = OFF(I,J)*PIV(I,J-1)
            PIV(I,J) = 1/(DIAG(I,J) - OFF(I,J-1)*R)
            CX(I,J) = CX(I,J) - CX(I,J-1)*R
            CY(I,J) = CY(I,J) - CY(I,J-1)*R
   50     CONTINUE
C$OMP END DO NOWAIT
   51   CONTINUE
C$OMP DO SCHEDULE(STATIC)
        DO 60 I = 2, N-1
          CX(I,N-1) = CX(I,N-1)*PIV(I,N-1)
          CY(I,N-1) = CY(I,N-1)*PIV(I,N-1)
   60   CONTINUE
C$OMP END DO NOWAIT
        DO 71 J = N-2, 2, -1
C$OMP DO SCHEDULE(STATIC)
          DO 70 I = 2, N-1
            CX(I,J) = (CX(I,J) - OFF(I,J)*CX(I,J+1))*PIV(I,J)
            CY(I,J) = (CY(I,J) - OFF(I,J)*CY(I,J+1))*PIV(I,J)
   70     CONTINUE
C$OMP END DO NOWAIT
   71   CONTINUE
C$OMP END PARALLEL

C$OMP PARALLEL DO
        DO 80 J = 2, N-1
          DO 80 I = 2, N-1
            X(I,J) = X(I,J) + CX(I,J)
            Y(I,J) = Y(I,J) + CY(I,J)
   80   CONTINUE
        IF (BIGX(K) .LE. TOL .AND. BIGY(K) .LE. TOL) GO TO 100
   90 CONTINUE
      K = LAST
  100 WRITE (6,900) (I, BIGX(I), BIGY(I), I = 1, K, 10)
      WRITE (6,900) K, X(N/3,N/2), Y(N/3,N/2)
  900 FORMAT (I6, 1P, 2E16.7)
      END
